package main

import (
	"encoding/pem"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	cannedToken   = "aaa.bbb.ccc"
	cannedCluster = `{"id":"c1","nodes":[{"name":"n1","state":"alive"}],"shards":[{"id":0},{"id":1}]}`
)

type cannedReply struct {
	status int
	body   string
}

// cannedNode answers each "METHOD path" with its reply. It is not started yet.
func cannedNode(t *testing.T, replies map[string]cannedReply) *httptest.Server {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply, ok := replies[r.Method+" "+r.URL.Path]
		if !ok || r.Header.Get("Authorization") != "Bearer "+cannedToken {
			reply = cannedReply{http.StatusTeapot, ""}
		}
		w.WriteHeader(reply.status)
		fmt.Fprint(w, reply.body)
	}))
	server.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	t.Cleanup(server.Close)
	return server
}

func runAgainst(t *testing.T, replies map[string]cannedReply, args ...string) outcome {
	t.Helper()
	server := cannedNode(t, replies)
	server.Start()
	got := runCommand(t, append(args, "--url", server.URL+"/", "--token-file", tempFile(t, cannedToken))...)
	got.Err = strings.ReplaceAll(got.Err, server.URL+"/", "URL")
	return got
}

func TestRefusalsBecomeOneLine(t *testing.T) {
	const stranger = ", but not as a Synod node does; --url must be a node's HTTP address"
	for reply, want := range map[cannedReply]string{
		{401, `{"status":401,"code":"unauthenticated","detail":"expired"}`}: "expired (401 unauthenticated)",
		{503, `{"code":"unavailable","detail":"a\nb\u001b[2J"}`}:            `a\u000ab\u001b[2J (503 unavailable)`,
		{502, "<html>\nBad Gateway"}:                                        "URL answered with status 502" + stranger,
		{200, "<html>"}:                                                     "URL answered with status 200" + stranger,
		{200, "{}"}:                                                         "URL answered with status 200" + stranger,
	} {
		got := runAgainst(t, map[string]cannedReply{"GET /v1/cluster": reply}, "status")
		if diff := cmp.Diff(outcome{Err: want}, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestReachingANode(t *testing.T) {
	replies := map[string]cannedReply{"GET /v1/cluster": {200, cannedCluster}}
	plain, secure, gone := cannedNode(t, replies), cannedNode(t, replies), cannedNode(t, replies)
	plain.Start()
	secure.StartTLS()
	gone.Start()
	gone.Close()
	authority := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}))

	for _, c := range []struct{ name, url, token, authority, want string }{
		{"token saved on Windows", plain.URL, "\ufeff\r\n " + cannedToken + "\r\n\r\n", "", ""},
		{"private certificate", secure.URL, cannedToken, authority, ""},
		{"unknown authority", secure.URL, cannedToken, "", "name it with --ca-file"},
		{"no certificate in the file", secure.URL, cannedToken, "text", "holds no PEM certificate"},
		{"HTTP to HTTPS", "http://" + secure.Listener.Addr().String(), cannedToken, "", "start --url with https://"},
		{"HTTPS to HTTP", "https://" + plain.Listener.Addr().String(), cannedToken, "", "start --url with http://"},
		{"no node", gone.URL, cannedToken, "", "nothing listens at " + gone.URL},
		{"empty token file", plain.URL, "\n", "", "must hold one token"},
		{"secret for a token", plain.URL, strings.Repeat("s", 64), "", "holds no token"},
		{"UTF-16 token file", plain.URL, "\xff\xfea\x00", "", "is UTF-16"},
	} {
		t.Run(c.name, func(t *testing.T) {
			args := []string{"status", "--url", c.url, "--token-file", tempFile(t, c.token)}
			if c.authority != "" {
				args = append(args, "--ca-file", tempFile(t, c.authority))
			}
			if got := runCommand(t, args...).Err; !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
