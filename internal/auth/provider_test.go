package auth

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/go-json-experiment/json"
	"github.com/golang-jwt/jwt/v5"
)

type providerKey struct {
	id      string
	method  jwt.SigningMethod
	private crypto.Signer
}

func newKey(id string) providerKey {
	return providerKey{id, jwt.SigningMethodES256, must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))}
}

func (k providerKey) jwk() string {
	key := must(jwkset.NewJWKFromKey(k.private.Public(), jwkset.JWKOptions{Metadata: jwkset.JWKMetadataOptions{KID: k.id}}))
	return string(must(json.Marshal(key.Marshal())))
}

func (k providerKey) token(members string) string {
	return mint(k.method, k.private, fmt.Sprintf(`{"alg":%q,"kid":%q}`, k.method.Alg(), k.id), `{`+members+`}`)
}

type fakeProvider struct {
	url      string
	document atomic.Value
	fetches  atomic.Int64
}

func newFakeProvider(t *testing.T, jwks ...string) *fakeProvider {
	p := new(fakeProvider)
	p.publish(jwks...)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, p.document.Load().(string))
		p.fetches.Add(1)
	}))
	t.Cleanup(server.Close)
	p.url = server.URL
	return p
}

func (p *fakeProvider) publish(jwks ...string) {
	p.document.Store(`{"keys":[` + strings.Join(jwks, ",") + `]}`)
}

func verifierOf(t *testing.T, url string, pace pace) *Verifier {
	config := testConfig()
	config.JWKSURL = url
	return must(newVerifier(t.Context(), config, pace))
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func TestProviderTokens(t *testing.T) {
	rsaKey := providerKey{"rsa", jwt.SigningMethodRS256, must(rsa.GenerateKey(rand.Reader, 2048))}
	edKey := providerKey{"ed", jwt.SigningMethodEdDSA, ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))}
	ecKey, encryptionKey := newKey("ec"), newKey("enc")
	provider := newFakeProvider(t,
		`{"kty":"future"}`, `{"kty":"RSA","kid":"broken","n":"!"}`, `7`,
		`{"kty":"oct","kid":"oct","k":"`+base64.RawURLEncoding.EncodeToString([]byte(otherSecret))+`"}`,
		`{"use":"enc",`+encryptionKey.jwk()[1:],
		rsaKey.jwk(), edKey.jwk(), ecKey.jwk())
	v := verifierOf(t, provider.url, pace{refresh: time.Hour, gap: time.Hour, patience: time.Minute})

	good := `{` + ana + `}`
	publicBytes := must(x509.MarshalPKIXPublicKey(rsaKey.private.Public()))
	for _, c := range []struct{ name, token, want string }{
		{"RS256", rsaKey.token(ana), ""},
		{"PS256", providerKey{"rsa", jwt.SigningMethodPS256, rsaKey.private}.token(ana), ""},
		{"ES256", ecKey.token(ana), ""},
		{"EdDSA", edKey.token(ana), ""},
		{"no key id", mint(ecKey.method, ecKey.private, `{"alg":"ES256"}`, good), ""},
		{"the backend's beside them", backendToken(good), ""},
		{"unknown key id", newKey("new").token(ana), "lists no ES256 key"},
		{"key for encryption", encryptionKey.token(ana), "lists no ES256 key"},
		{"another key", newKey("ec").token(ana), "another key"},
		{"key of another kind", newKey("rsa").token(ana), "another key"},
		{"public key as secret", mint(jwt.SigningMethodHS256, publicBytes, `{"alg":"HS256","kid":"rsa"}`, good), "another secret"},
		{"published secret", mint(jwt.SigningMethodHS256, []byte(otherSecret), `{"alg":"HS256","kid":"oct"}`, good), "another secret"},
		{"wrong issuer", ecKey.token(`"sub":"a","exp":1800000060,"iss":"x","aud":"synod"`), "wrong issuer"},
		{"no audience", ecKey.token(`"sub":"a","exp":1800000060,"iss":"idp"`), "wrong audience"},
	} {
		t.Run(c.name, func(t *testing.T) { checkRefusal(t, v, c.token, c.want) })
	}
	if id := must(v.Verify(t.Context(), ecKey.token(ana+`,"admin":true,"may":["status"]`))); id.Can(PartStatus) {
		t.Error("a provider's token opened the admin API")
	}
}

func TestNewKeyWorksAtOnceButUnknownKeysFetchRarely(t *testing.T) {
	old, fresh := newKey("old"), newKey("fresh")
	provider := newFakeProvider(t, old.jwk())
	v := verifierOf(t, provider.url, pace{refresh: time.Hour, gap: time.Hour, patience: time.Minute})
	await(t, "the first fetch ends", func() bool {
		v.provider.mu.Lock()
		defer v.provider.mu.Unlock()
		return v.provider.fetched == nil
	})

	provider.publish(old.jwk(), fresh.jwk())
	checkRefusal(t, v, fresh.token(ana), "")
	for i := range 50 {
		checkRefusal(t, v, newKey(fmt.Sprint(i)).token(ana), "lists no ES256 key")
	}
	await(t, "there were exactly two fetches", func() bool { return provider.fetches.Load() == 2 })
}

func TestKeysOutliveAnOutageButNotTheirWithdrawal(t *testing.T) {
	key := newKey("k")
	token := key.token(ana)
	provider := newFakeProvider(t)
	provider.document.Store("<html>starting</html>")
	v := verifierOf(t, provider.url, pace{refresh: time.Millisecond, gap: time.Millisecond, patience: time.Minute})
	checkRefusal(t, v, token, "not been able to fetch")

	provider.publish(key.jwk())
	await(t, "the key is known", func() bool { return refusal(t, v, token) == "" })

	provider.document.Store(`{"error":"down"}`)
	seen := provider.fetches.Load()
	await(t, "fetches have failed", func() bool { return provider.fetches.Load() > seen+3 })
	checkRefusal(t, v, key.token(ana+`,"jti":"uncached"`), "")

	provider.publish()
	await(t, "the cached token is refused", func() bool { return refusal(t, v, token) != "" })
}

func TestSilentProviderHoldsUpNothing(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	t.Cleanup(server.Close)
	began := time.Now()
	v := verifierOf(t, server.URL, pace{refresh: time.Hour, gap: time.Hour, patience: time.Millisecond})
	checkRefusal(t, v, backendToken(`{`+ana+`}`), "")
	checkRefusal(t, v, newKey("k").token(ana), "not been able to fetch")
	if took := time.Since(began); took >= fetchTimeout {
		t.Errorf("waited %s for the provider", took)
	}
}
