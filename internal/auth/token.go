package auth

import (
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/golang-jwt/jwt/v5"
)

// MaxTokenBytes is the size of the largest token that is read.
const MaxTokenBytes = 16 << 10

// signedToken is a token taken apart. Nothing in it is trusted yet.
type signedToken struct {
	jwt *jwt.Token
	// signed is the text that the signature covers.
	signed  string
	payload jsontext.Value
}

func parseToken(text string) (*signedToken, error) {
	if text == "" {
		return nil, refuse("the token is empty")
	}
	var payload rawPayload
	parsed, _, err := jwt.NewParser(jwt.WithStrictDecoding()).ParseUnverified(text, &payload)
	switch {
	case errors.Is(err, jwt.ErrTokenUnverifiable):
		return nil, refuseAlgorithm()
	case err != nil:
		return nil, refuse("the token is malformed: a JWT is three base64url parts joined by dots, the first two of them JSON")
	case parsed.Header["crit"] != nil:
		return nil, refuse("the token's header demands an extension (crit), and Synod supports none")
	}
	return &signedToken{jwt: parsed, signed: text[:strings.LastIndexByte(text, '.')], payload: payload.raw}, nil
}

// signedWith reports whether key made the signature. A key of another kind
// than the token's algorithm takes never does.
func (t *signedToken) signedWith(key any) bool {
	return t.jwt.Method.Verify(t.signed, t.jwt.Signature, key) == nil
}

func (t *signedToken) signedWithAny(secrets [][]byte) bool {
	return slices.ContainsFunc(secrets, func(key []byte) bool { return t.signedWith(key) })
}

// rawPayload keeps the claims from the JWT library, whose JSON reader ignores
// the case of names and lets a repeated one win.
type rawPayload struct {
	jwt.RegisteredClaims
	raw jsontext.Value
}

func (p *rawPayload) UnmarshalJSON(data []byte) error {
	p.raw = slices.Clone(data)
	return nil
}
