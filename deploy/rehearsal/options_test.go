//go:build linux

package rehearsal

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const (
	everyOption = "--values testdata/every-option.yaml"
	jwtSecret   = "the-secret-of-the-backend-s-own-tokens"
)

func TestEveryOption(t *testing.T) {
	r := newRelease(t, "options", 2, "https")
	cert, key, err := selfSigned("sync.example.com")
	r.must(err)
	r.kubectl("create secret generic certificate", "--from-literal=tls.crt="+cert, "--from-literal=tls.key="+key, "--from-literal=root.pem="+cert)
	r.kubectl("create secret generic mine --from-literal=secret=" + strings.Repeat("s", 32))
	r.kubectl("create secret generic backend --from-literal=secret=" + jwtSecret)
	r.kubectl("apply --filename testdata/prerequisites.yaml")
	r.must(await(func() error {
		_, err := run("", "kubectl", "get", "servicemonitors,prometheusrules")
		return err
	}))
	keysAsked := r.serveKeys()

	notes := r.helm("install", everyOption)
	r.logIn()
	stopLoad := r.background(r.load.run)
	r.step("cold start", func() { r.settle(3) })
	r.followNotes(notes)
	r.expectApp()
	r.checkMonitoring()
	r.must(await(keysAsked))
	_, err = send(t.Context(), r.load.client, http.MethodPut, r.load.url(r.pods.latest("synod-1"))+"/v1/spaces/ana/records/notes/n", backendToken(), "{}")
	r.must(err)

	r.step("an update, and 3 to 4 pods", func() {
		r.helm("upgrade", everyOption+" --set image.tag=next,replicas=4")
		r.settle(4)
	})
	r.step("4 to 3 pods", func() {
		r.helm("upgrade", everyOption+" --set image.tag=next,replicas=3")
		r.settle(3)
	})
	written := r.load.written()
	r.step("a backup", func() {
		r.kubectl("create job now --from=cronjob/synod-backup")
		r.kubectl("wait job/now --for=condition=Complete --timeout", patience.String())
	})
	stopLoad()

	r.startAfresh(everyOption + " --set restore.from=latest")
	r.expectWrites(written)
	r.expectApp()

	r.loseQuorum()
	backup := r.synod("backup --without-quorum -")
	r.startAfresh(everyOption + " --set restore.await=true")
	if _, err := r.load.lost(written); err == nil {
		t.Error("a cluster that awaits a restore serves spaces")
	}
	_, err = r.pods.exec("synod-0", backup, "synod", "restore", "-")
	r.must(err)
	r.expectWrites(written)
}

// loseQuorum leaves the first pod with all the data, and the others back, empty and waiting.
func (r *release) loseQuorum() {
	r.Helper()
	r.synod("verify")
	r.kubectl("delete pvc data-synod-1 data-synod-2 --wait=false")
	lost := []*runner{r.pods.latest("synod-1"), r.pods.latest("synod-2")}
	for _, pod := range lost {
		close(pod.crashed)
	}
	for _, pod := range lost {
		r.must(await(func() error {
			if next := r.pods.latest(pod.pod.Metadata.Name); next == pod || !strings.Contains(tail(next.logFile()), "msg=waiting") {
				return fmt.Errorf("%s is not back and waiting", pod.pod.Metadata.Name)
			}
			return nil
		}))
	}
}

func (r *release) startAfresh(flags string) {
	r.Helper()
	r.uninstall()
	r.kubectl("delete pvc --selector app.kubernetes.io/instance=synod")
	r.helm("install", flags)
	r.settle(3)
}

func (r *release) expectApp() {
	r.Helper()
	app, err := r.load.call(http.MethodGet, "/v1/app", "")
	if r.must(err); !strings.Contains(string(app), "scripts/ping.star") {
		r.Errorf("the app is %s", app)
	}
}

// serveKeys plays an identity provider, at the address in every-option.yaml.
func (r *release) serveKeys() (asked func() error) {
	var requests atomic.Int64
	listener, err := net.Listen("tcp", hostAddress+":8080")
	r.must(err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		fmt.Fprint(w, `{"keys": []}`)
	})}}
	server.Start()
	r.Cleanup(server.Close)
	return func() error {
		if requests.Load() == 0 {
			return fmt.Errorf("no node has asked %s for keys", server.URL)
		}
		return nil
	}
}

func backendToken() string {
	encode := base64.RawURLEncoding.EncodeToString
	claims := fmt.Appendf(nil, `{"sub":"ana","spaces":["ana"],"iss":"https://id.example.com","aud":"sync","exp":%d}`, time.Now().Add(time.Hour).Unix())
	signed := encode([]byte(`{"alg":"HS256","typ":"JWT"}`)) + "." + encode(claims)
	mac := hmac.New(sha256.New, []byte(jwtSecret))
	mac.Write([]byte(signed))
	return signed + "." + encode(mac.Sum(nil))
}
