// Package client keeps a local copy of a Synod space that works offline, and
// runs commands against it.
//
// A write returns once it is in the local outbox, and reads show it at once.
// From there it reaches the server exactly once, or ends in [Space.Failed] or
// [Space.Unknown], whatever is lost, repeated or restarted on the way. Within an
// epoch, neither a record nor a slot goes back to an older version. The state
// that a command's reply carries is checked whole and published whole.
//
// Everything here is safe for concurrent use. Callbacks run one at a time and in
// order, on the goroutine that made the change or on one that made an earlier
// one. They may read and write, but must not wait for the network or close the
// space.
package client
