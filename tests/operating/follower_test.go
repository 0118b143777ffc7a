package operating

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/protocol"
)

// follower reads a space's feed from its first commit, on one stream.
type follower struct {
	space string

	mu      sync.Mutex
	through int64
	err     error
}

func follow(t *testing.T, c *testcluster.Client, node int, space string) *follower {
	t.Helper()
	// The test cluster's own client gives up on a reply after a while.
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, c.URLs()[node]+testcluster.SpacePath(space, "pull")+"?cursor=0", nil)
	expect.Must(t, err)
	request.Header = http.Header{"Accept": {"text/event-stream"}, "Authorization": {"Bearer " + c.AdminToken()}}
	f := &follower{space: space}
	until(t, func() error {
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("the stream has status %d: %w", response.StatusCode, response.Body.Close())
		}
		go f.read(response.Body)
		return nil
	})
	return f
}

func (f *follower) read(body io.ReadCloser) {
	defer body.Close()
	for lines, err := bufio.NewReader(body), error(nil); err == nil; {
		var line string
		line, err = lines.ReadString('\n')
		f.mu.Lock()
		if data, ok := strings.CutPrefix(line, "data: "); ok {
			err = f.take(data)
		}
		f.err = err
		f.mu.Unlock()
	}
}

func (f *follower) take(data string) error {
	var page protocol.Page
	if json.Unmarshal([]byte(data), &page, json.RejectUnknownMembers(true)) != nil {
		return fmt.Errorf("it sent %.300s", data)
	}
	for _, commit := range page.Commits {
		if f.through++; commit.Commit != f.through {
			return fmt.Errorf("commit %d came in place of %d", commit.Commit, f.through)
		}
	}
	return nil
}

// keepsUp writes to the space, and waits for the stream to bring that commit.
func (f *follower) keepsUp(t *testing.T, c *testcluster.Client, node int) {
	t.Helper()
	want := call[protocol.Result](t, c, node, put(f.space, "followed", 32)).Commit
	var broken error
	until(t, func() error {
		f.mu.Lock()
		defer f.mu.Unlock()
		if broken = f.err; broken == nil && f.through < want {
			return fmt.Errorf("the stream of %s is at commit %d, not %d", f.space, f.through, want)
		}
		return nil
	})
	if broken != nil {
		t.Fatalf("the stream of %s ended: %v", f.space, broken)
	}
}
