// Package protocol holds the JSON shapes, codes and limits of Synod's HTTP API.
//
// It imports nothing else from the project, so a program that only talks to a
// cluster compiles no server code. Values travel as raw JSON and never pass
// through a float.
package protocol
