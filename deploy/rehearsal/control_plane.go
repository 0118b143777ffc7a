//go:build linux

package rehearsal

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"time"
)

const (
	apiPort = "6443"
	apiURL  = "https://" + hostAddress + ":" + apiPort
	// adminToken is no secret: nothing outside the sandbox can reach the server.
	adminToken = "rehearsal"
)

const kubeconfig = `{"apiVersion": "v1", "kind": "Config", "current-context": "c",
	"clusters": [{"name": "c", "cluster": {"server": "` + apiURL + `", "certificate-authority": "api.crt"}}],
	"users": [{"name": "c", "user": {"token": "` + adminToken + `"}}],
	"contexts": [{"name": "c", "context": {"cluster": "c", "user": "c"}}]}`

// startControlPlane leaves its programs to end with the sandbox.
func startControlPlane() error {
	cert, key, err := selfSigned(hostAddress)
	if err != nil {
		return err
	}
	for name, content := range map[string]string{
		"api.crt": cert, "api.key": key, "kubeconfig": kubeconfig, "tokens.csv": adminToken + ",admin,admin,system:masters\n",
	} {
		if err := os.WriteFile(workFolder+"/"+name, []byte(content), 0o600); err != nil {
			return err
		}
	}
	if err := errors.Join(daemon("etcd --data-dir etcd"), daemon(`kube-apiserver --etcd-servers http://127.0.0.1:2379
		--bind-address `+hostAddress+` --advertise-address `+hostAddress+` --secure-port `+apiPort+`
		--endpoint-reconciler-type none --service-cluster-ip-range 10.214.0.0/24
		--tls-cert-file api.crt --tls-private-key-file api.key --token-auth-file tokens.csv --authorization-mode RBAC
		--service-account-key-file api.crt --service-account-signing-key-file api.key --service-account-issuer rehearsal
		--feature-gates PodTopologyLabelsAdmission=true`)); err != nil {
		return err
	}
	api := newAPI()
	if err := await(func() error { return api.call(http.MethodGet, "/readyz", nil, nil) }); err != nil {
		return fmt.Errorf("%w\n%s\n%s", err, tail(workFolder+"/etcd.log"), tail(workFolder+"/kube-apiserver.log"))
	}
	return daemon(`kube-controller-manager --kubeconfig kubeconfig --leader-elect=false --secure-port 0 --root-ca-file api.crt
		--controllers statefulset,serviceaccount,disruption,job,endpointslice,garbagecollector,pvc-protection,root-ca-cert-publisher`)
}

func daemon(commandLine string) error {
	words := strings.Fields(commandLine)
	log, err := os.Create(workFolder + "/" + words[0] + ".log")
	if err != nil {
		return err
	}
	defer log.Close()
	command := exec.Command(words[0], words[1:]...)
	command.Dir, command.Stdout, command.Stderr = workFolder, log, log
	return command.Start()
}

func tail(path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		return err.Error()
	}
	lines := strings.Split(string(text), "\n")
	return strings.Join(lines[max(0, len(lines)-30):], "\n")
}

// selfSigned returns a certificate that is its own authority, and its key, in PEM.
func selfSigned(host string) (cert, key string, err error) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return "", "", err
	}
	template := &x509.Certificate{Subject: pkix.Name{CommonName: host}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour)}
	if address := net.ParseIP(host); address != nil {
		template.IPAddresses = []net.IP{address}
	} else {
		template.DNSNames = []string{host}
	}
	certBytes, certErr := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	keyBytes, keyErr := x509.MarshalECPrivateKey(private)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certBytes})),
		string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: keyBytes})), errors.Join(certErr, keyErr)
}

// uncheckedTLS is what the kubelet's probes use.
func uncheckedTLS() *tls.Config { return &tls.Config{InsecureSkipVerify: true} }

type object = map[string]any

var errNotFound = errors.New("not found")

// api calls the API server, for loops in which kubectl would be too slow.
type api struct{ client *http.Client }

func newAPI() api {
	return api{&http.Client{Timeout: patience, Transport: &http.Transport{TLSClientConfig: uncheckedTLS(), ForceAttemptHTTP2: true}}}
}

func (a api) get(path string, result any) error { return a.call(http.MethodGet, path, nil, result) }

func (a api) call(method, path string, content object, result any) error {
	var body []byte
	if content != nil {
		body, _ = json.Marshal(content) // Plain values always encode.
	}
	request, err := http.NewRequest(method, apiURL+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+adminToken)
	request.Header.Set("Content-Type", "application/json")
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/strategic-merge-patch+json")
	}
	reply, err := a.client.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	switch body, err = io.ReadAll(reply.Body); {
	case err == nil && reply.StatusCode == http.StatusNotFound:
		return fmt.Errorf("%s: %w", path, errNotFound)
	case err == nil && reply.StatusCode >= http.StatusMultipleChoices:
		return fmt.Errorf("%s %s: %s", method, path, body)
	case err == nil && result != nil:
		return json.Unmarshal(body, result)
	}
	return err
}
