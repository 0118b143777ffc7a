package auth

import (
	"context"
	"errors"
	"slices"

	"github.com/MicahParks/jwkset"
	"github.com/MicahParks/keyfunc/v3"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/golang-jwt/jwt/v5"
)

// keySet is the public signing keys of one JWKS document. It never changes.
type keySet struct {
	document []byte
	count    int
	keys     keyfunc.Keyfunc
}

// parseKeySet skips the keys it cannot use, so that a provider can publish a
// new kind without locking everyone out.
func parseKeySet(ctx context.Context, document []byte) (*keySet, error) {
	var listed struct {
		Keys []jsontext.Value `json:"keys"`
	}
	if err := json.Unmarshal(document, &listed); err != nil || listed.Keys == nil {
		return nil, errors.New(`the reply is not a JSON object with a list of "keys"; the URL must be the provider's jwks_uri`)
	}
	var usable []jwkset.JWK
	for _, raw := range listed.Keys {
		if key, ok := parseSigningKey(raw); ok {
			usable = append(usable, key)
		}
	}
	storage := jwkset.NewMemoryStorage()
	if err := storage.KeyReplaceAll(ctx, usable); err != nil {
		return nil, err
	}
	keys, err := keyfunc.New(keyfunc.Options{Ctx: ctx, Storage: storage})
	if err != nil {
		return nil, err
	}
	return &keySet{document: document, count: len(usable), keys: keys}, nil
}

func parseSigningKey(raw jsontext.Value) (jwkset.JWK, bool) {
	var members jwkset.JWKMarshal
	if json.Unmarshal(raw, &members) != nil || members.KTY == jwkset.KtyOct || members.USE == jwkset.UseEnc {
		return jwkset.JWK{}, false
	}
	// Validation compares a key with the certificates beside it, which decide
	// nothing here and which real providers get wrong.
	key, err := jwkset.NewJWKFromMarshal(members, jwkset.JWKMarshalOptions{}, jwkset.JWKValidateOptions{SkipAll: true})
	return key, err == nil
}

// checkSignature tries the key that the token names, or all if it names none.
func (s *keySet) checkSignature(token *signedToken) error {
	found, err := s.keys.Keyfunc(token.jwt)
	if err != nil {
		return refuse("the identity provider lists no %s key with the token's key id", token.jwt.Method.Alg())
	}
	candidates := []jwt.VerificationKey{found}
	if all, ok := found.(jwt.VerificationKeySet); ok {
		candidates = all.Keys
	}
	if !slices.ContainsFunc(candidates, func(key jwt.VerificationKey) bool { return token.signedWith(key) }) {
		return refuse("the token was signed with another key than the identity provider's")
	}
	return nil
}
