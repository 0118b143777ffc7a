//go:build linux

package rehearsal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	writers = 4
	// spaces is enough to reach every shard.
	spaces    = 48
	writePace = 20 * time.Millisecond
)

// load writes and reads back through the ready pods, and never retries.
type load struct {
	pods   *standIn
	scheme string
	client *http.Client
	token  atomic.Pointer[string]

	// flying is held for reading by each request under way.
	flying sync.RWMutex

	mu sync.Mutex
	// acknowledged has the number of each write that was, and its space follows from that.
	acknowledged map[int64]bool
	failures     []error
	sent         atomic.Int64
}

func newLoad(pods *standIn, scheme string) *load {
	return &load{pods: pods, scheme: scheme, acknowledged: map[int64]bool{}, client: &http.Client{
		Timeout: 15 * time.Second, Transport: &http.Transport{TLSClientConfig: uncheckedTLS(), MaxIdleConnsPerHost: writers},
	}}
}

func (l *load) run(ctx context.Context) {
	var tasks sync.WaitGroup
	for range writers {
		tasks.Go(func() {
			for pause(ctx, writePace) {
				l.writeAndRead()
			}
		})
	}
	tasks.Wait()
}

func (l *load) writeAndRead() {
	l.flying.RLock()
	defer l.flying.RUnlock()
	n := l.sent.Add(1)
	path := fmt.Sprintf("/v1/spaces/s%d/records/notes/%d", n%spaces, n)
	_, err := l.call(http.MethodPut, path, fmt.Sprintf(`{"n":%d}`, n))
	if err == nil {
		l.mu.Lock()
		l.acknowledged[n] = true
		l.mu.Unlock()
		_, err = l.call(http.MethodGet, path, "")
	}
	if err != nil && !errors.Is(err, errNoneReady) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.failures = append(l.failures, fmt.Errorf("%s: %w", time.Now().Format("15:04:05.000"), err))
	}
}

var errNoneReady = errors.New("no pod is ready")

func (l *load) call(method, path, body string) ([]byte, error) {
	ready := l.pods.routed()
	if len(ready) == 0 {
		return nil, errNoneReady
	}
	return send(context.Background(), l.client, method, l.url(ready[rand.IntN(len(ready))])+path, *l.token.Load(), body)
}

func (l *load) url(r *runner) string {
	return fmt.Sprintf("%s://%s:%d", l.scheme, r.address, r.pod.port("api"))
}

// written returns the writes that have been acknowledged so far.
func (l *load) written() map[int64]bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.acknowledged)
}

// takeFailures waits for the requests under way, so that none is blamed on a later step.
func (l *load) takeFailures() (failures []error) {
	l.flying.Lock()
	defer l.flying.Unlock()
	l.mu.Lock()
	defer l.mu.Unlock()
	failures, l.failures = l.failures, nil
	return failures
}

// lost counts the writes that the cluster does not have.
func (l *load) lost(written map[int64]bool) (int, error) {
	missing := maps.Clone(written)
	for space := range spaces {
		for after, more := "", true; more; more = after != "" {
			var page struct {
				Records []struct{ Fields struct{ N int64 } }
				Next    string
			}
			path := fmt.Sprintf("/v1/spaces/s%d/records/notes", space)
			if after != "" {
				path += "?after=" + after
			}
			body, err := l.call(http.MethodGet, path, "")
			if err := errors.Join(err, json.Unmarshal(body, &page)); err != nil {
				return 0, err
			}
			for _, record := range page.Records {
				delete(missing, record.Fields.N)
			}
			after = page.Next
		}
	}
	return len(missing), nil
}

// send fails for any status but a success.
func send(ctx context.Context, client *http.Client, method, url, token, body string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	reply, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	content, err := io.ReadAll(reply.Body)
	if err == nil && reply.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s %s: %s", method, url, content)
	}
	return content, err
}
