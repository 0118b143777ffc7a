//go:build unix

package tests

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/secret"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/process"
)

func writeFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	expect.Must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func selfSigned(t *testing.T) (certFile, keyFile string, trust *tls.Config) {
	t.Helper()
	public, key, err := ed25519.GenerateKey(nil)
	expect.Must(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	certDER, certErr := x509.CreateCertificate(rand.Reader, template, template, public, key)
	keyDER, keyErr := x509.MarshalPKCS8PrivateKey(key)
	expect.Must(t, certErr, keyErr)
	certPEM, keyPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER})
	trust = &tls.Config{RootCAs: x509.NewCertPool()}
	trust.RootCAs.AppendCertsFromPEM(certPEM)
	return writeFile(t, string(certPEM)), writeFile(t, string(keyPEM)), trust
}

func TestServeTakesItsCertificateAndTokenFlags(t *testing.T) {
	t.Parallel()
	certFile, keyFile, trust := selfSigned(t)
	backendSecret := secret.New()
	providerURL, providerKey := startProvider(t)
	c := process.Start(t, process.Options{Nodes: 1, Trust: trust, Flags: []string{
		"--tls-cert", certFile, "--tls-key", keyFile, "--jwt-secret-file", writeFile(t, backendSecret),
		"--jwks-url", providerURL, "--jwt-issuer", issuer, "--jwt-audience", audience,
	}})
	apply(t, c.As(userToken(t, jwt.SigningMethodHS256, []byte(backendSecret), nil)), 0, "s", newNote("n", "private"))
	wantTitle(t, c.As(userToken(t, jwt.SigningMethodEdDSA, providerKey, nil)), 0, "s", "n", "private")

	response, err := c.Open(t.Context(), 0, testcluster.Request{Path: "/healthz"})
	expect.Must(t, err)
	expect.Must(t, response.Body.Close())
	expect.Equal(t, "the protocol", response.Proto, "HTTP/2.0")

	plain := testcluster.NewClient(c.Secrets, func() []string { return []string{"http://" + c.Node(0).HTTP} }, nil)
	if _, err := plain.Status(t.Context(), 0); err == nil {
		t.Error("a request without TLS was served")
	}
}
