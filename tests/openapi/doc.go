// Package openapi holds the API's description to package protocol, and to the
// requests and replies of real nodes.
package openapi
