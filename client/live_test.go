package client_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/synodsync/synod/client"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/protocol"
)

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func hang(r *http.Request) (*http.Response, error) {
	<-r.Context().Done()
	return nil, r.Context().Err()
}

// agreeable is a server that applies every write, and has nothing to tell.
func agreeable(r *http.Request) (*http.Response, error) {
	if r.Header.Get("Accept") != "" || r.URL.Query().Has("wait") {
		return hang(r)
	}
	var push protocol.Push
	var results []string
	if r.Body != nil && json.UnmarshalRead(r.Body, &push) == nil {
		for _, m := range push.Mutations {
			results = append(results, fmt.Sprintf(`{"id":%q,"status":"applied"}`, m.ID))
		}
	}
	return respond(r, http.StatusOK, 1, `{"cursor":"c","results":[`+strings.Join(results, ",")+`]}`), nil
}

func fake(t testing.TB, server transport, nodes ...string) *client.Client {
	return connect(t, client.Config{Nodes: append(nodes, "http://a.invalid"), Token: client.StaticToken(fakeToken("ana", 1)), HTTP: &http.Client{Transport: server}})
}

func TestTheQueueDrainsUnprompted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		var pushes []time.Time
		s := open(t, fake(t, func(r *http.Request) (*http.Response, error) {
			if r.Method != http.MethodPost {
				return agreeable(r)
			}
			mu.Lock()
			pushes = append(pushes, time.Now())
			n := len(pushes)
			mu.Unlock()
			switch n {
			case 1:
				busy := respond(r, http.StatusServiceUnavailable, 1, `{"code":"unavailable"}`)
				busy.Header.Set("Retry-After", "30")
				return busy, nil
			case 2:
				return hang(r)
			case 3:
				return respond(r, http.StatusForbidden, 0, "<html>Blocked</html>"), nil
			}
			return agreeable(r)
		}), "s", client.InMemory)
		expect.Must(t, s.Create("notes", "n", object{}))
		time.Sleep(5 * time.Minute)
		equal(t, s.Status(), client.Status{State: client.UpToDate})
		mu.Lock()
		defer mu.Unlock()
		if len(pushes) != 4 || pushes[1].Sub(pushes[0]) < 30*time.Second {
			t.Errorf("want four pushes, the second after Retry-After; got %v", pushes)
		}
	})
}

func TestASilentStreamGivesWayToLongPolling(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, fake(t, func(r *http.Request) (*http.Response, error) {
			if r.URL.Query().Has("wait") && r.URL.Query().Get("cursor") == "c" {
				return respond(r, http.StatusOK, 1, `{"cursor":"d","records":[{"collection":"notes","entity":"n","version":1,"fields":{}}]}`), nil
			}
			return agreeable(r)
		}), "s", client.InMemory)
		time.Sleep(time.Minute)
		equal(t, contents(s, "notes")(), []string{"n{}"})
	})
}

func TestOneSyncFailsOverToTheNextNode(t *testing.T) {
	s := open(t, fake(t, func(r *http.Request) (*http.Response, error) {
		if r.URL.Host == "down.invalid" {
			return nil, io.ErrUnexpectedEOF
		}
		return agreeable(r)
	}, "http://down.invalid"), "s", client.InMemory, manual)
	expect.Must(t, s.Sync(t.Context()))
}

func TestAnEditKeepsTheBaseThatTheUserSaw(t *testing.T) {
	version := 0
	var push protocol.Push
	s := open(t, fake(t, func(r *http.Request) (*http.Response, error) {
		if r.Method == http.MethodPost {
			return nil, errors.Join(json.UnmarshalRead(r.Body, &push), io.ErrUnexpectedEOF)
		}
		return respond(r, http.StatusOK, 1, fmt.Sprintf(`{"cursor":"c","records":[{"collection":"notes","entity":"n","version":%d,"fields":{}}]}`, version+1)), nil
	}), "s", client.InMemory, manual)
	expect.Must(t, s.Sync(t.Context()))
	seen, _ := s.Get("notes", "n")
	version++
	expect.Must(t, s.Sync(t.Context()))
	expect.Must(t, s.Update("notes", "n", object{"a": 1}, client.BasedOn(seen)))
	equal(t, errors.Is(s.Sync(t.Context()), io.ErrUnexpectedEOF), true)
	equal(t, push.Mutations[0].BaseVersion, 1)
}
