package auth

import (
	"errors"
	"fmt"
	"slices"

	"github.com/golang-jwt/jwt/v5"

	"github.com/synodsync/synod/internal/secret"
	"github.com/synodsync/synod/protocol"
)

// tokenPurpose names the key of cluster tokens among those of the secret.
const tokenPurpose = "token"

// Sign returns a cluster token for id, signed from the ring's first secret.
// It leaves out id.Claims, and rounds id.Expires down to a second.
func Sign(cluster *secret.Ring, id Identity) (string, error) {
	if err := checkSignable(id); err != nil {
		return "", err
	}
	payload := jwt.MapClaims{"sub": id.Actor, "exp": id.Expires.Unix()}
	if id.Integration != "" {
		payload["integration"] = id.Integration
	}
	if id.Spaces != nil {
		payload["spaces"] = id.Spaces
	}
	if len(id.Roles) > 0 {
		payload["roles"] = id.Roles
	}
	if id.Admin {
		payload["admin"] = true
	}
	if len(id.May) > 0 {
		payload["may"] = id.May
	}
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, payload).SignedString(cluster.Keys(tokenPurpose)[0])
	if err != nil {
		return "", fmt.Errorf("sign token: %w", err)
	}
	if len(token) > MaxTokenBytes {
		return "", fmt.Errorf("the token would have %d bytes, and the limit is %d", len(token), MaxTokenBytes)
	}
	return token, nil
}

func checkSignable(id Identity) error {
	if err := protocol.CheckID(id.Actor); err != nil {
		return fmt.Errorf("the actor %w", err)
	}
	if err := protocol.CheckID(id.Integration); err != nil && id.Integration != "" {
		return fmt.Errorf("the integration %w", err)
	}
	for _, space := range id.Spaces {
		if err := protocol.CheckID(space); err != nil {
			return fmt.Errorf("a space %w", err)
		}
	}
	for _, part := range id.May {
		if !slices.Contains([]string{PartBackup, PartDeploy, PartStatus}, part) {
			return fmt.Errorf("%q is no part of the admin API, which has %s, %s and %s",
				part, PartBackup, PartDeploy, PartStatus)
		}
	}
	if id.Expires.IsZero() {
		return errors.New("a token needs an expiry")
	}
	return nil
}
