package main

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
)

func TestOnlyAppliedMutationsCount(t *testing.T) {
	const applied, replayed = `{"results":[{"status":"applied"}]}`, `{"results":[{"status":"applied","replayed":true}]}`
	for _, test := range []struct {
		name           string
		status         int
		reply          string
		repeat, counts bool
	}{
		{"applied", http.StatusOK, applied, false, true},
		{"replayed on a repeat", http.StatusOK, replayed, true, true},
		{"replayed at first", http.StatusOK, replayed, false, false},
		{"rejected", http.StatusOK, `{"results":[{"status":"rejected"}]}`, false, false},
		{"no results", http.StatusOK, `{}`, false, false},
		{"an error", http.StatusTooManyRequests, applied, false, false},
	} {
		t.Run(test.name, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.WriteHeader(test.status)
				_, _ = io.WriteString(w, test.reply)
			}))
			defer server.Close()
			c := &synodClient{conn: &httpConn{address: server.Listener.Addr().String()}, replays: new(atomic.Int64)}
			defer c.close()
			err := c.write(t.Context(), batch{space: "s", mutations: []mutation{{id: "m"}}, repeat: test.repeat})
			err = errors.Join(err, checkReplays(c.replays.Load(), 0))
			if (err == nil) != test.counts {
				t.Errorf("got %v, want success to be %t", err, test.counts)
			}
		})
	}
}
