package client_test

import (
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// faultyProxy stands before each node, and loses, repeats and cuts what passes.
type faultyProxy struct {
	urls   []string
	calm   atomic.Bool
	faults atomic.Int64

	mu     sync.Mutex
	random *rand.Rand
}

func newFaultyProxy(t *testing.T, seed uint64, nodes []string) *faultyProxy {
	p := &faultyProxy{random: rand.New(rand.NewPCG(seed, 0))}
	for _, node := range nodes {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { p.serve(w, r, node) }))
		t.Cleanup(server.Close)
		p.urls = append(p.urls, server.URL)
	}
	return p
}

func (p *faultyProxy) draw() string {
	faults := []string{"lose the request", "lose the reply", "lose the reply", "cut the reply", "repeat", "gateway", "portal"}
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := p.random.IntN(3 * len(faults)); i < len(faults) && !p.calm.Load() {
		p.faults.Add(1)
		return faults[i]
	}
	return ""
}

func (p *faultyProxy) serve(w http.ResponseWriter, r *http.Request, node string) {
	body, err := io.ReadAll(r.Body)
	forward := func() *http.Response {
		out, _ := http.NewRequestWithContext(r.Context(), r.Method, node+r.RequestURI, strings.NewReader(string(body)))
		out.Header = r.Header.Clone()
		out.Header.Del("Accept-Encoding")
		reply, err := http.DefaultClient.Do(out)
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		return reply
	}
	fault := p.draw()
	switch {
	case err != nil || fault == "lose the request":
		panic(http.ErrAbortHandler)
	case fault == "portal":
		_, _ = io.WriteString(w, "<html>Sign in to this network</html>")
		return
	case fault == "repeat":
		forward().Body.Close()
	}
	reply := forward()
	defer reply.Body.Close()
	switch fault {
	case "lose the reply":
		panic(http.ErrAbortHandler)
	case "gateway":
		http.Error(w, "Service Unavailable", http.StatusServiceUnavailable)
		return
	}
	for name, values := range reply.Header {
		w.Header()[name] = values
	}
	w.WriteHeader(reply.StatusCode)
	for chunk := make([]byte, 32<<10); ; {
		n, err := reply.Body.Read(chunk)
		if fault == "cut the reply" {
			n /= 2
		}
		_, _ = w.Write(chunk[:n])
		_ = http.NewResponseController(w).Flush()
		if fault == "cut the reply" || err != nil && err != io.EOF {
			panic(http.ErrAbortHandler)
		} else if err != nil {
			return
		}
	}
}
