package auth

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/maypok86/otter/v2"

	"github.com/synodsync/synod/internal/secret"
	"github.com/synodsync/synod/protocol"
)

const (
	// notBeforeLeeway lets a fresh token in when its issuer's clock is ahead.
	// Expiry gets none.
	notBeforeLeeway = time.Minute

	cacheBytes = 32 << 20
	// grantOverheadBytes is roughly what a cache entry takes beside its text.
	grantOverheadBytes = 320
)

// Config says whose tokens a Verifier believes. The caller watches the rings.
type Config struct {
	// Cluster signs the only tokens that can open the admin API.
	Cluster *secret.Ring
	// JWTSecret, if set, is shared with the app's backend, which signs with HS256.
	JWTSecret *secret.Ring
	// JWKSURL, if set, is where an identity provider publishes its keys.
	JWKSURL string
	// Issuer and Audience, if set, are demanded of all but cluster tokens.
	// JWKSURL needs both.
	Issuer, Audience string
	// Now defaults to time.Now.
	Now func() time.Time
	// Log defaults to discarding.
	Log *slog.Logger
}

// Verifier checks tokens. It is safe for concurrent use.
type Verifier struct {
	config   Config
	provider *provider // nil without a JWKS URL
	grants   *otter.Cache[string, *grant]
}

// grant is all that was learned from a token, apart from what time changes.
type grant struct {
	identity  Identity
	notBefore time.Time
	// generation is that of the keys it was checked against.
	generation uint64
}

// NewVerifier returns a verifier without waiting for the identity provider,
// whose keys it keeps fresh until ctx ends.
func NewVerifier(ctx context.Context, config Config) (*Verifier, error) {
	return newVerifier(ctx, config, defaultPace())
}

func newVerifier(ctx context.Context, config Config, pace pace) (*Verifier, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	if config.Now == nil {
		config.Now = time.Now
	}
	if config.Log == nil {
		config.Log = slog.New(slog.DiscardHandler)
	}
	if config.sharesClusterSecret() {
		config.Log.Warn("--jwt-secret-file holds the cluster secret: whoever signs users' tokens can act as an admin or a node")
	}
	grants, err := otter.New(&otter.Options[string, *grant]{
		MaximumWeight: cacheBytes,
		// The text is kept as key, as payload and as decoded claims.
		Weigher: func(token string, _ *grant) uint32 { return uint32(3*len(token) + grantOverheadBytes) },
	})
	if err != nil {
		return nil, fmt.Errorf("token cache: %w", err)
	}
	v := &Verifier{config: config, grants: grants}
	if config.JWKSURL != "" {
		if v.provider, err = startProvider(ctx, config, pace); err != nil {
			return nil, err
		}
	}
	return v, nil
}

func (c Config) check() error {
	switch {
	case c.Cluster == nil:
		return errors.New("tokens cannot be checked without the cluster secret")
	case c.JWKSURL != "" && (c.Issuer == "" || c.Audience == ""):
		return errors.New("--jwks-url needs --jwt-issuer and --jwt-audience, or tokens that the provider made for other apps would pass")
	}
	return nil
}

func (c Config) sharesClusterSecret() bool {
	if c.JWTSecret == nil {
		return false
	}
	cluster := c.Cluster.Secrets()
	return slices.ContainsFunc(c.JWTSecret.Secrets(), func(a []byte) bool {
		return slices.ContainsFunc(cluster, func(b []byte) bool { return slices.Equal(a, b) })
	})
}

// Verify returns the identity that token proves. Every error is a
// *protocol.Problem with the code unauthenticated. It blocks only for a token
// that none of the provider's known keys signed, and then for 1.5 s at most.
func (v *Verifier) Verify(ctx context.Context, token string) (*Identity, error) {
	if len(token) > MaxTokenBytes {
		return nil, refuse("the token has %d bytes, and the limit is %d", len(token), MaxTokenBytes)
	}
	// Read before the keys are, so that a change in between makes the grant
	// stale instead of lending it the new generation.
	generation := v.generation()
	g, ok := v.grants.GetIfPresent(token)
	if !ok || g.generation != generation {
		var err error
		if g, err = v.examine(ctx, token); err != nil {
			return nil, err
		}
		g.generation = generation
		v.grants.Set(strings.Clone(token), g)
	}
	if err := g.checkTime(v.config.Now()); err != nil {
		return nil, err
	}
	return &g.identity, nil
}

// generation rises whenever any key changes, since each of its terms only rises.
func (v *Verifier) generation() uint64 {
	sum := v.config.Cluster.Generation()
	if v.config.JWTSecret != nil {
		sum += v.config.JWTSecret.Generation()
	}
	if v.provider != nil {
		sum += v.provider.generation.Load()
	}
	return sum
}

func (v *Verifier) examine(ctx context.Context, text string) (*grant, error) {
	token, err := parseToken(text)
	if err != nil {
		return nil, err
	}
	fromCluster, err := v.checkSignature(ctx, token)
	if err != nil {
		return nil, err
	}
	return v.readGrant(token.payload, fromCluster)
}

// checkSignature lets the algorithm choose among sources of keys, never how a
// key is used: secrets serve HS256 alone, and the provider's keys never do.
func (v *Verifier) checkSignature(ctx context.Context, token *signedToken) (fromCluster bool, err error) {
	switch alg := token.jwt.Method.Alg(); alg {
	case "HS256":
		if token.signedWithAny(v.config.Cluster.Keys(tokenPurpose)) {
			return true, nil
		}
		if v.config.JWTSecret == nil {
			return false, refuse("the token was signed with another secret than this cluster's, and this node has no --jwt-secret-file")
		}
		if !token.signedWithAny(v.config.JWTSecret.Secrets()) {
			return false, refuse("the token was signed with another secret than this cluster's or those of --jwt-secret-file; " +
				"a backend's key is a line of that file, without the line end, and `synod token` takes only the cluster secret")
		}
		return false, nil
	case "RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA":
		if v.provider == nil {
			return false, refuse("the token is signed with %s, and this node has no --jwks-url to get public keys from", alg)
		}
		return false, v.provider.checkSignature(ctx, token)
	default:
		return false, refuseAlgorithm()
	}
}

func (v *Verifier) readGrant(payload jsontext.Value, fromCluster bool) (*grant, error) {
	c, err := parseClaims(payload)
	if err != nil {
		return nil, err
	}
	c.require("sub", "the actor")
	c.require("exp", "its expiry")
	g := &grant{
		identity: Identity{
			Actor:   c.id("sub"),
			Spaces:  c.list("spaces"),
			Roles:   c.list("roles"),
			Expires: c.time("exp"),
			Claims:  payload,
		},
		notBefore: c.time("nbf"),
	}
	if c.text("integration") != "" {
		g.identity.Integration = c.id("integration")
	}
	if fromCluster {
		g.identity.Admin, g.identity.May = c.flag("admin"), c.list("may")
	} else {
		v.checkAddressing(c)
	}
	if c.err != nil {
		return nil, c.err
	}
	return g, nil
}

func (v *Verifier) checkAddressing(c *claims) {
	if want := v.config.Issuer; want != "" && c.text("iss") != want {
		c.fail("the token has the wrong issuer: its iss claim must be %q", want)
	}
	if want := v.config.Audience; want != "" && !slices.Contains(c.audiences(), want) {
		c.fail("the token has the wrong audience: its aud claim must include %q", want)
	}
}

// checkTime gives the node's time in its errors, since a wrong clock at either
// end is the usual cause.
func (g *grant) checkTime(now time.Time) error {
	switch {
	case !now.Before(g.identity.Expires):
		return refuse("the token expired at %s, and it is now %s", stamp(g.identity.Expires), stamp(now))
	case now.Add(notBeforeLeeway).Before(g.notBefore):
		return refuse("the token is not yet valid: it starts at %s, and it is now %s", stamp(g.notBefore), stamp(now))
	}
	return nil
}

func stamp(t time.Time) string {
	return t.UTC().Format(time.RFC3339)
}

func refuse(format string, args ...any) error {
	return protocol.Errorf(protocol.CodeUnauthenticated, format, args...)
}

func refuseAlgorithm() error {
	return refuse("the token's algorithm is not accepted: use HS256, or RSA, ECDSA or EdDSA with --jwks-url")
}
