package client_test

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type exchange struct {
	Request  string         `json:"request"`
	Query    jsontext.Value `json:"query"`
	Headers  jsontext.Value `json:"headers"`
	Body     jsontext.Value `json:"body"`
	Token    int            `json:"token"`
	Reply    jsontext.Value `json:"reply"`
	Status   int            `json:"status"`
	Epoch    int64          `json:"epoch"`
	Fail     string         `json:"fail"`
	Hold     string         `json:"hold"`
	Optional bool           `json:"optional"`
}

type standing struct {
	Epoch        int64          `json:"epoch"`
	Acknowledged int64          `json:"acknowledged"`
	Conflicts    jsontext.Value `json:"conflicts"`
	Denied       bool           `json:"denied"`
}

// scriptedServer is the transport of a scenario's client.
type scriptedServer struct {
	t *testing.T

	mu       sync.Mutex
	names    bindings
	expected []exchange
	standing standing
	through  map[string]int64
	holds    map[string]chan struct{}
	requests int
}

func fakeToken(actor string, n int) string {
	return "e30." + base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"sub":%q,"n":%d}`, actor, n)) + ".x"
}

func respond(r *http.Request, status int, epoch int64, body string) *http.Response {
	header := http.Header{"Synod-Epoch": {fmt.Sprint(epoch)}}
	return &http.Response{StatusCode: status, Header: header, Body: io.NopCloser(strings.NewReader(body)), Request: r}
}

func (s *scriptedServer) RoundTrip(r *http.Request) (*http.Response, error) {
	s.mu.Lock()
	s.requests++
	x := s.find(r)
	body, epoch, hold := s.names.fill(string(x.Reply)), cmp.Or(x.Epoch, s.standing.Epoch), make(chan struct{})
	if x.Hold != "" {
		s.holds[x.Hold] = hold
	} else {
		close(hold)
	}
	var page struct {
		Cursor  string `json:"cursor"`
		Through int64  `json:"through"`
	}
	if json.Unmarshal([]byte(body), &page) == nil && page.Cursor != "" {
		s.through[page.Cursor] = page.Through
	}
	s.mu.Unlock()
	select {
	case <-hold:
	case <-r.Context().Done():
		return nil, r.Context().Err()
	}
	if x.Fail != "" {
		return nil, errors.New("connection reset")
	}
	return respond(r, cmp.Or(x.Status, http.StatusOK), epoch, body), nil
}

func (s *scriptedServer) find(r *http.Request) exchange {
	line := r.Method + " " + strings.TrimPrefix(r.URL.Path, "/v1/spaces/s/")
	for i, x := range s.expected {
		query, _ := tree([]byte(x.Query)).(map[string]any)
		if view := query["view"]; s.names.fill(x.Request) == line && (view == nil || view == r.URL.Query().Get("view")) {
			s.expected = slices.Delete(s.expected, i, i+1)
			s.check(r, x)
			return x
		}
	}
	status := http.StatusOK
	var body string
	switch cursor := cmp.Or(r.URL.Query().Get("cursor"), "c0"); {
	case strings.HasPrefix(line, "GET replicas/"):
		body = fmt.Sprintf(`{"acknowledged":%d}`, s.standing.Acknowledged)
	case line == "GET conflicts":
		body = fmt.Sprintf(`{"groups":%s}`, s.standing.Conflicts)
	case line == "GET pull":
		body = fmt.Sprintf(`{"cursor":%q,"through":%d}`, cursor, s.through[cursor])
	case strings.HasPrefix(line, "GET receipts/"):
		status, body = http.StatusNotFound, `{"code":"not_found"}`
	default:
		s.t.Errorf("unexpected request %s", line)
		return exchange{Fail: "lost"}
	}
	if s.standing.Denied {
		status, body = http.StatusForbidden, `{"code":"forbidden"}`
	}
	return exchange{Status: status, Reply: jsontext.Value(body)}
}

func (s *scriptedServer) check(r *http.Request, x exchange) {
	query, headers := map[string]any{}, map[string]any{}
	for name, values := range r.URL.Query() {
		query[name] = values[0]
	}
	for name, values := range r.Header {
		headers[strings.ToLower(name)] = values[0]
	}
	var body []byte
	if r.Body != nil {
		body, _ = io.ReadAll(r.Body)
	}
	compare := func(part string, want jsontext.Value, got any) {
		if want == nil {
			return
		}
		if err := s.names.match(part, tree([]byte(want)), got); err != nil {
			s.t.Errorf("%s: %v", x.Request, err)
		}
	}
	compare("query", x.Query, query)
	compare("headers", x.Headers, headers)
	compare("body", x.Body, tree(body))
	if got := r.Header.Get("Authorization"); x.Token != 0 && got != "Bearer "+fakeToken("ana", x.Token) {
		s.t.Errorf("%s does not have token %d", x.Request, x.Token)
	}
}
