package main

import (
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/synodsync/synod/internal/secret"
)

// recordingNode answers with answer, and lists the requests that it has had.
func recordingNode(t *testing.T, answer http.HandlerFunc) (server *httptest.Server, requests func() []*http.Request) {
	var mu sync.Mutex
	var seen []*http.Request
	server = cannedNode(t, nil)
	server.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		seen = append(seen, r)
		answer(w, r)
	})
	return server, func() []*http.Request {
		mu.Lock()
		defer mu.Unlock()
		return seen
	}
}

func answerWithCluster(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, cannedCluster) }

func authorityOf(server *httptest.Server) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
}

func TestSecretFileStandsInForAToken(t *testing.T) {
	server, requests := recordingNode(t, answerWithCluster)
	server.Start()
	secretFile := tempFile(t, secret.New())
	t.Setenv("SYNOD_SECRET_FILE", secretFile)
	for _, flags := range [][]string{nil, {"--token-file", tempFile(t, cannedToken)}} {
		if got := runCommand(t, append([]string{"status", "--url", server.URL}, flags...)...); got.Err != "" {
			t.Fatal(got.Err)
		}
	}
	token := func(i int) string { return strings.TrimPrefix(requests()[i].Header.Get("Authorization"), "Bearer ") }
	if !identityOf(t, secretFile, token(0)).Admin {
		t.Error("the signed token is not an admin's")
	}
	if token(1) != cannedToken {
		t.Error("the secret in the environment won over --token-file")
	}
}

func TestServerNameIsWhatTheCertificateMustHave(t *testing.T) {
	server, _ := recordingNode(t, answerWithCluster)
	server.StartTLS()
	for name, valid := range map[string]bool{"example.com": true, "other.test": false} {
		got := runCommand(t, "status", "--url", server.URL, "--token-file", tempFile(t, cannedToken),
			"--ca-file", tempFile(t, authorityOf(server)), "--server-name", name)
		if valid != (got.Err == "") {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestDrainMarksEveryNodeBeforeItWaits(t *testing.T) {
	server, requests := recordingNode(t, answerWithCluster)
	server.Start()
	got := runCommand(t, "drain", "n4", "n5", "--url", server.URL, "--token-file", tempFile(t, cannedToken))
	var paths []string
	for _, r := range requests() {
		paths = append(paths, r.URL.Path)
	}
	want := []string{"/v1/cluster/nodes/n4/drain", "/v1/cluster/nodes/n5/drain", "/v1/cluster", "/v1/cluster"}
	if diff := cmp.Diff(want, paths); diff != "" || got.Err != "" {
		t.Error(diff, got.Err)
	}
}

func TestDeployWaitsForTheNode(t *testing.T) {
	var refusals atomic.Int64
	server, _ := recordingNode(t, func(w http.ResponseWriter, _ *http.Request) {
		if refusals.Add(-1) >= 0 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		fmt.Fprint(w, `{"version":1,"code":"unavailable","detail":"starting"}`)
	})
	server.Start()
	dir := folderWith(t, map[string]string{"app.yaml": "collections: {notes: {}}"})
	for _, c := range []struct {
		refusals int64
		wait     string
		want     outcome
	}{
		{2, "5m", outcome{Out: "Every shard runs version 1 of the app.\n"}},
		{1000, "1s", outcome{Err: "not ready after 1s: starting (503 unavailable)"}},
	} {
		refusals.Store(c.refusals)
		got := runCommand(t, "deploy", dir, "--wait", c.wait, "--url", server.URL, "--token-file", tempFile(t, cannedToken))
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestAFolderKeepsTheLatestBackups(t *testing.T) {
	dir := folderWith(t, map[string]string{"notes.txt": "", "synod-mine.backup": ""})
	for _, step := range []struct {
		day, keep int
		fault     error
		want      []int
	}{
		{2, 0, nil, []int{2}},
		{3, 0, nil, []int{2, 3}},
		{4, 1, errors.New("cut short"), []int{2, 3}},
		{5, 2, nil, []int{3, 5}},
		{1, 2, nil, []int{1, 5}},
	} {
		now := time.Date(2027, 1, step.day, 0, 0, 0, 0, time.UTC)
		if err := addBackup(dir, now, step.keep, func(io.Writer) error { return step.fault }, io.Discard); !errors.Is(err, step.fault) {
			t.Fatal(err)
		}
		want := []string{filepath.Join(dir, "notes.txt")}
		for _, day := range step.want {
			want = append(want, filepath.Join(dir, fmt.Sprintf("synod-2027010%dT000000Z.backup", day)))
		}
		got, _ := filepath.Glob(filepath.Join(dir, "*"))
		if diff := cmp.Diff(append(want, filepath.Join(dir, "synod-mine.backup")), got); diff != "" {
			t.Errorf("day %d: %s", step.day, diff)
		}
		if latest, err := latestBackup(dir); latest != want[len(want)-1] {
			t.Errorf("day %d: the latest is %q, %v", step.day, latest, err)
		}
	}
	if got := runCommand(t, "backup", "-", "--keep", "2"); !strings.Contains(got.Err, "--keep needs a folder") {
		t.Errorf("--keep with no folder: %+v", got)
	}
	if got := runCommand(t, "restore", t.TempDir()); !strings.Contains(got.Err, "has no file named like") {
		t.Errorf("restore from an empty folder: %+v", got)
	}
}

func TestCreatingAKubernetesSecret(t *testing.T) {
	for status, want := range map[int]outcome{
		http.StatusCreated:   {Out: "Created the Secret s.\n"},
		http.StatusConflict:  {Out: "The Secret s exists, and stays as it is.\n"},
		http.StatusForbidden: {Err: "create the Secret s: status 403: no"},
	} {
		server, _ := recordingNode(t, func(w http.ResponseWriter, r *http.Request) {
			var sent map[string]map[string]string
			err := json.UnmarshalRead(r.Body, &sent)
			if err != nil || r.URL.Path != "/api/v1/namespaces/team/secrets" || r.Header.Get("Authorization") != "Bearer t" ||
				sent["metadata"]["name"] != "s" || len(sent["stringData"]["secret"]) < secret.MinChars {
				t.Errorf("sent %v to %s: %v", sent, r.URL.Path, err)
			}
			w.WriteHeader(status)
			fmt.Fprint(w, `{"message":"no"}`)
		})
		server.StartTLS()
		account := folderWith(t, map[string]string{"token": "t", "namespace": "team", "ca.crt": authorityOf(server)})
		var out strings.Builder
		var got outcome
		if err := createSecret(t.Context(), server.URL, account, "s", &out); err != nil {
			got.Err = err.Error()
		}
		if got.Out = out.String(); got != want {
			t.Errorf("status %d: %+v", status, got)
		}
	}
}
