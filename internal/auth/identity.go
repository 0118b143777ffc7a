// Package auth turns a bearer token into an identity that the rest of a node
// may trust.
//
// A token is believed only if it is signed from the cluster secret, with the
// secret of the app's backend, or by a key that the identity provider
// publishes. Each of these has its own algorithms, and only the first can grant
// any part of the admin API. A remembered token is refused as soon as a new one
// like it would be. No error contains a token or a library's words.
package auth

import (
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// The parts of the admin API that a token's may claim can open.
const (
	PartStatus = "status"
	PartDeploy = "deploy"
	PartBackup = "backup"
)

// Identity is who a token speaks for. One from Verify is shared between
// requests, and must not be changed.
type Identity struct {
	Actor       string
	Integration string
	// Spaces holds names, and prefixes ending in "*". It is nil if the token
	// has no such claim, and empty if the claim opens nothing.
	Spaces  []string
	Roles   []string
	Admin   bool
	May     []string
	Expires time.Time
	// Claims is the token's payload as it was signed.
	Claims jsontext.Value
}

// MayUse reports whether the token opens space.
func (id *Identity) MayUse(space string) bool {
	if id.Admin {
		return true
	}
	for _, pattern := range id.Spaces {
		prefix, wild := strings.CutSuffix(pattern, "*")
		if pattern == space || wild && strings.HasPrefix(space, prefix) {
			return true
		}
	}
	return false
}

// Can reports whether the token opens a part of the admin API.
func (id *Identity) Can(part string) bool {
	return id.Admin || slices.Contains(id.May, part)
}
