// Package engine holds the rules of a space: how mutations are identified,
// ordered, merged, kept in conflict and pruned.
//
// [Run] is a function of its arguments alone. It does no I/O, reads no clock,
// draws no random number and never depends on the order of a map, so replicas
// that run the same requests hold the same rows. A row is never changed once it
// has been put or read: a change is a new row.
package engine
