package operating

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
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
	must.Await(t, func() error {
		events, err := testcluster.ReadEvents(http.DefaultClient.Do(request)) //nolint:bodyclose // The end of the test closes it.
		if err == nil {
			go f.read(events)
		}
		return err
	})
	return f
}

func (f *follower) read(events testcluster.Events) {
	for err := error(nil); err == nil; {
		var page protocol.Page
		page, err = events.NextPage()
		f.mu.Lock()
		if err == nil {
			err = f.take(page)
		}
		f.err = err
		f.mu.Unlock()
	}
}

func (f *follower) take(page protocol.Page) error {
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
	want := must.Call[protocol.Result](t, c, node, put(f.space, "followed", 32)).Commit
	var broken error
	must.Await(t, func() error {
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
