package main

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/synodsync/synod/internal/auth"
	"github.com/synodsync/synod/internal/secret"
	"github.com/synodsync/synod/internal/testcluster"
)

func TestATaskMadeOfflineReachesAnotherDevice(t *testing.T) {
	shared := secret.New()
	cluster := testcluster.Start(t, testcluster.Options{Nodes: 1, Shards: 1, ConfigureTokens: func(c *auth.Config) { c.JWTSecret = secret.Of(shared) }})
	backend, unreachable := httptest.NewServer(tokenEndpoint(shared)), httptest.NewServer(http.NotFoundHandler())
	defer backend.Close()
	defer unreachable.Close()
	phone, laptop := filepath.Join(t.TempDir(), "phone"), filepath.Join(t.TempDir(), "laptop")
	for _, step := range []struct {
		nodes, titles []string
		store, want   string
	}{
		{[]string{unreachable.URL}, []string{"Milk"}, phone, "Offline, with 1 to send next time.\n- \"Milk\"\n"},
		{cluster.URLs(), nil, phone, "- \"Milk\"\n"},
		{cluster.URLs(), []string{"Eggs"}, laptop, "- \"Milk\"\n- \"Eggs\"\n"},
	} {
		var out strings.Builder
		if err := run(&out, step.nodes, backend.URL, step.store, step.titles); err != nil || out.String() != step.want {
			t.Fatalf("got %q and the error %v, want %q", out.String(), err, step.want)
		}
	}
}
