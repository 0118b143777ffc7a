package auth

import (
	"encoding/base64"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/synodsync/synod/internal/secret"
	"github.com/synodsync/synod/protocol"
)

const (
	clusterSecret = "cluster-cluster-cluster-cluster-cluster"
	backendSecret = "backend-backend-backend-backend-backend"
	otherSecret   = "another-another-another-another-another"

	nowSeconds = 1_800_000_000
	// addressed holds the claims that testConfig demands of users, and ana the rest.
	addressed = `"iss":"idp","aud":"synod"`
	ana       = `"sub":"ana","exp":1800000060,` + addressed
)

func testConfig() Config {
	return Config{
		Cluster:   secret.Of(clusterSecret),
		JWTSecret: secret.Of(backendSecret),
		Issuer:    "idp",
		Audience:  "synod",
		Now:       func() time.Time { return time.Unix(nowSeconds, 0) },
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// mint signs any header and payload, well formed or not.
func mint(method jwt.SigningMethod, key any, header, payload string) string {
	encode := base64.RawURLEncoding.EncodeToString
	signed := encode([]byte(header)) + "." + encode([]byte(payload))
	return signed + "." + encode(must(method.Sign(signed, key)))
}

func backendToken(payload string) string {
	return mint(jwt.SigningMethodHS256, []byte(backendSecret), `{"alg":"HS256"}`, payload)
}

// refusal is the detail of the error that token gets, or empty if it passes.
func refusal(t *testing.T, v *Verifier, token string) string {
	t.Helper()
	id, err := v.Verify(t.Context(), token)
	if err == nil {
		return ""
	}
	problem, ok := errors.AsType[*protocol.Problem](err)
	if !ok || problem.Code != protocol.CodeUnauthenticated || id != nil {
		t.Fatalf("got %v and %#v, want only an unauthenticated problem", id, err)
	}
	return problem.Detail
}

func checkRefusal(t *testing.T, v *Verifier, token, want string) {
	t.Helper()
	if got := refusal(t, v, token); !strings.Contains(got, want) || (got == "") != (want == "") {
		t.Errorf("got refusal %q, want %q", got, want)
	}
}

func TestSignedIdentityComesBack(t *testing.T) {
	config := testConfig()
	v := must(NewVerifier(t.Context(), config))
	expires := time.Unix(nowSeconds+60, 0)
	for _, want := range []Identity{
		{Actor: "ana", Expires: expires},
		{Actor: "ana", Spaces: []string{}, Expires: expires},
		{
			Actor: "åna <b>", Integration: "web", Spaces: []string{"a", "b/*"}, Roles: []string{"server"},
			Admin: true, May: []string{PartBackup}, Expires: expires,
		},
	} {
		got := must(v.Verify(t.Context(), must(Sign(config.Cluster, want))))
		if diff := cmp.Diff(&want, got, cmpopts.IgnoreFields(Identity{}, "Claims")); diff != "" {
			t.Error(diff)
		}
	}
}

func TestSignRefusesWhatCouldNotBeUsed(t *testing.T) {
	expires := time.Unix(nowSeconds, 0)
	for want, id := range map[string]Identity{
		"the actor is empty":           {Expires: expires},
		"the integration contains NUL": {Actor: "a", Integration: "\x00", Expires: expires},
		"a space is empty":             {Actor: "a", Spaces: []string{""}, Expires: expires},
		"a token needs an expiry":      {Actor: "a"},
		`"root" is no part`:            {Actor: "a", May: []string{"root"}, Expires: expires},
		"the limit is 16384":           {Actor: "a", Roles: []string{strings.Repeat("r", MaxTokenBytes)}, Expires: expires},
	} {
		if _, err := Sign(secret.Of(clusterSecret), id); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestUserTokenNeverOpensTheAdminAPI(t *testing.T) {
	payload := `{` + ana + `,"admin":true,"may":["backup"],"spaces":["ana"],"roles":["r"],"integration":"web","plan":1.0}`
	got := must(must(NewVerifier(t.Context(), testConfig())).Verify(t.Context(), backendToken(payload)))
	want := &Identity{
		Actor: "ana", Integration: "web", Spaces: []string{"ana"}, Roles: []string{"r"},
		Expires: time.Unix(nowSeconds+60, 0), Claims: []byte(payload),
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestVerifyNamesTheCause(t *testing.T) {
	v := must(NewVerifier(t.Context(), testConfig()))
	good := `{` + ana + `}`
	with := func(members string) string { return backendToken(`{` + ana + `,` + members + `}`) }
	only := func(members string) string { return backendToken(`{` + addressed + `,` + members + `}`) }
	hs256 := func(key []byte, header, payload string) string {
		return mint(jwt.SigningMethodHS256, key, header, payload)
	}
	clusterKey := secret.Of(clusterSecret).Keys(tokenPurpose)[0]
	for _, c := range []struct{ name, token, want string }{
		{"good", backendToken(good), ""},
		{"null claims", with(`"spaces":null,"integration":null,"nbf":null`), ""},
		{"empty integration", with(`"integration":""`), ""},
		{"a provider's own admin claim", with(`"admin":"yes"`), ""},
		{"issuer's clock a little ahead", with(`"nbf":1800000030`), ""},
		{"fractional expiry", only(`"sub":"a","exp":1800000000.5`), ""},
		{"audience in a list", backendToken(`{"sub":"a","exp":1800000060,"iss":"idp","aud":["x","synod"]}`), ""},

		{"empty", "", "is empty"},
		{"not a JWT", "hello", "malformed"},
		{"not base64", "!.!.!", "malformed"},
		{"four parts", backendToken(good) + ".x", "malformed"},
		{"too long", strings.Repeat("x", MaxTokenBytes+1), "the limit is 16384"},
		{"payload not JSON", backendToken(`{`), "malformed"},
		{"payload null", backendToken(`null`), "malformed"},
		{"payload a list", backendToken(`[]`), "malformed"},
		{"repeated claim", with(`"sub":"bob"`), "malformed"},
		{"payload not UTF-8", with("\"x\":\"\xff\""), "malformed"},

		{"another secret", hs256([]byte(otherSecret), `{"alg":"HS256"}`, good), "another secret"},
		{"a key with its line end", hs256([]byte(backendSecret+"\n"), `{"alg":"HS256"}`, good), "without the line end"},
		{"the raw cluster secret", hs256([]byte(clusterSecret), `{"alg":"HS256"}`, good), "another secret"},
		{"none", mint(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, `{"alg":"none"}`, good), "algorithm is not accepted"},
		{"no algorithm", hs256(clusterKey, `{}`, good), "algorithm is not accepted"},
		{"HS512", mint(jwt.SigningMethodHS512, clusterKey, `{"alg":"HS512"}`, good), "algorithm is not accepted"},
		{"RS256 with no provider", hs256(clusterKey, `{"alg":"RS256"}`, good), "no --jwks-url"},
		{"critical extension", hs256(clusterKey, `{"alg":"HS256","crit":["x"]}`, good), "crit"},

		{"expired", only(`"sub":"a","exp":1800000000`), "expired at 2027-01-15T08:00:00Z"},
		{"not yet valid", with(`"nbf":1800000061`), "not yet valid"},
		{"no sub", only(`"SUB":"a","exp":1800000060`), "no sub claim"},
		{"no exp", only(`"sub":"a"`), "no exp claim"},
		{"exp in milliseconds", only(`"sub":"a","exp":1800000060000`), "not milliseconds"},
		{"exp a string", only(`"sub":"a","exp":"1800000060"`), "exp claim must be a number"},
		{"sub a number", only(`"sub":7,"exp":1800000060`), "sub claim must be a string"},
		{"sub empty", only(`"sub":"","exp":1800000060`), "sub claim is empty"},
		{"integration no id", with(`"integration":".."`), `integration claim may not be ".."`},
		{"spaces a string", with(`"spaces":"a"`), "spaces claim must be a list of strings"},
		{"roles of numbers", with(`"roles":[1]`), "roles claim must be a list of strings"},
		{"admin a string", hs256(clusterKey, `{"alg":"HS256"}`, `{`+ana+`,"admin":"true"}`), "admin claim must be true or false"},
		{"no issuer", backendToken(`{"sub":"a","exp":1800000060,"aud":"synod"}`), "wrong issuer"},
		{"wrong audience", backendToken(`{"sub":"a","exp":1800000060,"iss":"idp","aud":["x"]}`), "wrong audience"},
	} {
		t.Run(c.name, func(t *testing.T) {
			checkRefusal(t, v, c.token, c.want)
			checkRefusal(t, v, c.token, c.want) // now from the cache
		})
	}
}

func TestCachedTokenEndsWithItsExpiryOrItsSecret(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "secret")
		save := func(content string) {
			if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
			time.Sleep(2 * time.Second)
		}
		save(clusterSecret)
		ring := must(secret.Load(path))
		go ring.Watch(t.Context(), slog.New(slog.DiscardHandler))
		v := must(NewVerifier(t.Context(), Config{Cluster: ring}))
		id := Identity{Actor: "ana", Expires: time.Now().Add(time.Hour)}

		old := must(Sign(ring, id))
		checkRefusal(t, v, old, "")
		save(otherSecret + "\n" + clusterSecret)
		fresh := must(Sign(ring, id))
		checkRefusal(t, v, old, "")
		checkRefusal(t, v, fresh, "")
		save(otherSecret)
		checkRefusal(t, v, old, "another secret")
		checkRefusal(t, v, fresh, "")
		time.Sleep(time.Hour)
		checkRefusal(t, v, fresh, "expired")
	})
}

func TestNewVerifierRefusesUnsafeSettings(t *testing.T) {
	ring := secret.Of(clusterSecret)
	for want, config := range map[string]Config{
		"without the cluster secret":            {},
		"needs --jwt-issuer and --jwt-audience": {Cluster: ring, JWKSURL: "http://127.0.0.1/", Issuer: "idp"},
		"must be an https:// or http:// URL":    {Cluster: ring, JWKSURL: "keys.json", Issuer: "idp", Audience: "synod"},
	} {
		if _, err := NewVerifier(t.Context(), config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestCacheHitDoesNotAllocate(t *testing.T) {
	v, token := must(NewVerifier(t.Context(), testConfig())), backendToken(`{`+ana+`}`)
	if n := testing.AllocsPerRun(1000, func() { must(v.Verify(t.Context(), token)) }); n != 0 {
		t.Errorf("got %v allocations a hit", n)
	}
}

func BenchmarkCacheHit(b *testing.B) {
	ring := secret.Of(clusterSecret)
	v := must(NewVerifier(b.Context(), Config{Cluster: ring}))
	token := must(Sign(ring, Identity{Actor: "ana", Admin: true, Expires: time.Now().Add(time.Hour)}))
	ctx := b.Context()
	b.ReportAllocs()
	for b.Loop() {
		must(v.Verify(ctx, token))
	}
}
