// Package tests holds the tests of whole clusters, one file a topic. They use
// only what a user can: the HTTP API, the command line and the nodes' logs.
package tests
