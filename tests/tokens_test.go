package tests

import (
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/synodsync/synod/internal/auth"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/secret"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

const issuer, audience = "https://issuer.example", "notes-app"

// userToken signs Ana's claims for space "s", with changes.
func userToken(t *testing.T, method jwt.SigningMethod, key any, changes jwt.MapClaims) string {
	t.Helper()
	claims := jwt.MapClaims{"sub": "ana", "exp": time.Now().Add(time.Hour).Unix(), "iss": issuer, "aud": audience, "spaces": []string{"s"}}
	maps.Copy(claims, changes)
	token := jwt.NewWithClaims(method, claims)
	token.Header["kid"] = "k1"
	text, err := token.SignedString(key)
	expect.Must(t, err)
	return text
}

// startProvider publishes one key, as an identity provider does.
func startProvider(t *testing.T) (url string, key ed25519.PrivateKey) {
	t.Helper()
	public, key, err := ed25519.GenerateKey(nil)
	expect.Must(t, err)
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"keys":[{"kty":"OKP","crv":"Ed25519","kid":"k1","x":%q}]}`, base64.RawURLEncoding.EncodeToString(public))
	}))
	t.Cleanup(provider.Close)
	return provider.URL, key
}

func TestWhatEachKindOfTokenOpens(t *testing.T) {
	t.Parallel()
	backendSecret := secret.New()
	providerURL, providerKey := startProvider(t)
	c := testcluster.Start(t, testcluster.Options{Nodes: 1, ConfigureTokens: func(config *auth.Config) {
		config.JWTSecret, config.JWKSURL, config.Issuer, config.Audience = secret.Of(backendSecret), providerURL, issuer, audience
	}})
	backend := func(changes jwt.MapClaims) string {
		return userToken(t, jwt.SigningMethodHS256, []byte(backendSecret), changes)
	}
	provider := func(changes jwt.MapClaims) string { return userToken(t, jwt.SigningMethodEdDSA, providerKey, changes) }
	_, strangeKey, err := ed25519.GenerateKey(nil)
	expect.Must(t, err)

	// The statuses are of writing to "s", reading "team/1", the cluster's status and the list of spaces.
	user, nothing, unknown := [4]int{200, 403, 403, 403}, [4]int{403, 403, 403, 403}, [4]int{401, 401, 401, 401}
	tests := []struct {
		name, token string
		want        [4]int
	}{
		{"admin", c.AdminToken(), [4]int{200, 200, 200, 200}},
		{"user", c.UserToken("ana", "s"), user},
		{"user with a prefix", c.UserToken("ana", "team/*"), [4]int{403, 200, 403, 403}},
		{"user with no spaces", c.UserToken("ana"), nothing},
		{"may status", c.Token(auth.Identity{Actor: "ops", May: []string{auth.PartStatus}}), [4]int{403, 403, 200, 403}},
		{"may deploy", c.Token(auth.Identity{Actor: "ci", May: []string{auth.PartDeploy}}), nothing},
		{"backend", backend(nil), user},
		{"backend that claims admin", backend(jwt.MapClaims{"admin": true, "may": []string{"status"}}), user},
		{"provider", provider(nil), user},
		{"provider that claims admin", provider(jwt.MapClaims{"admin": true}), user},
		{"none", "", unknown},
		{"garbage", "a.b.c", unknown},
		{"expired", c.Token(auth.Identity{Actor: "ana", Admin: true, Expires: time.Now().Add(-time.Minute)}), unknown},
		{"another cluster's", testcluster.NewClient(secret.Of(secret.New()), nil, nil).AdminToken(), unknown},
		{"another backend's", userToken(t, jwt.SigningMethodHS256, []byte(secret.New()), nil), unknown},
		{"another provider's", userToken(t, jwt.SigningMethodEdDSA, strangeKey, nil), unknown},
		{"another app's", provider(jwt.MapClaims{"aud": "other"}), unknown},
		{"unsigned", userToken(t, jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, nil), unknown},
		{"with no expiry", backend(jwt.MapClaims{"exp": nil}), unknown},
	}
	var writes int64
	for _, test := range tests {
		var got [4]int
		for i, request := range []testcluster.Request{pushOf(newNote(test.name, "x")), {Path: "/v1/spaces/team%2F1/pull"}, {Path: "/v1/cluster"}, {Path: "/v1/spaces"}} {
			reply := must.Send(t, c.As(test.token), 0, request)
			if got[i] = reply.Status; reply.Status == http.StatusUnauthorized {
				refused(t, test.name, reply.Problem(), protocol.CodeUnauthenticated)
				expect.Equal(t, "WWW-Authenticate", reply.Header.Get("WWW-Authenticate"), "Bearer")
			}
		}
		if expect.Equal(t, test.name, got, test.want); test.want[0] == http.StatusOK {
			writes++
		}
	}
	wantSpaces(t, c.Client, protocol.Space{Name: "s", Commit: writes})
}

func TestNothingUnderV1IsOpenWithoutAToken(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Nodes: 1})
	for _, path := range []string{"/v1", "/v1/", "/v1/nothing", "/v1/commands", "/v1/catalog", "/v1/app", "/%761/commands", "/v1/spaces/s/notifications"} {
		refused(t, path, must.Send(t, c.As(""), 0, testcluster.Request{Path: path}).Problem(), protocol.CodeUnauthenticated)
	}
}
