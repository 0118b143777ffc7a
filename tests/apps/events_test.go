package apps

import (
	"context"
	"io"
	"net/http"
	"testing"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

// subscription says how to open a stream.
type subscription struct {
	node        int
	token, path string
	lastEventID string
	overHTTP2   bool
}

// stream reads server-sent events.
type stream struct {
	subscription
	testcluster.Events
	response *http.Response
	close    func()
}

// open returns a stream, or the problem that came instead.
func (s subscription) open(ctx context.Context, c *testcluster.Cluster) (*stream, error) {
	ctx, cancel := context.WithTimeout(ctx, testcluster.Patience)
	transport := &http.Transport{Protocols: new(http.Protocols)}
	transport.Protocols.SetHTTP1(!s.overHTTP2)
	transport.Protocols.SetUnencryptedHTTP2(s.overHTTP2)
	opened := &stream{subscription: s, close: func() { cancel(); transport.CloseIdleConnections() }}
	if err := opened.connect(ctx, transport, c.URLs()[s.node]); err != nil {
		opened.close()
		return nil, err
	}
	return opened, nil
}

func (s *stream) connect(ctx context.Context, transport *http.Transport, url string) error {
	r, err := http.NewRequestWithContext(ctx, http.MethodGet, url+s.path, http.NoBody)
	if err != nil {
		return err
	}
	r.Header = http.Header{"Accept": {"text/event-stream"}, "Authorization": {"Bearer " + s.token}, "Last-Event-Id": {s.lastEventID}}
	s.response, err = transport.RoundTrip(r) //nolint:bodyclose // Ending the context closes it.
	s.Events, err = testcluster.ReadEvents(s.response, err)
	return err
}

func subscribe(t *testing.T, c *testcluster.Cluster, s subscription) *stream {
	t.Helper()
	opened := must.Retry(t, func() (*stream, error) { return s.open(t.Context(), c) })
	t.Cleanup(opened.close)
	return opened
}

// through returns all that comes up to a commit, as one page.
func (s *stream) through(t *testing.T, commit int64) (all protocol.Page) {
	t.Helper()
	for {
		page, err := s.NextPage()
		expect.Must(t, err)
		page.Records, page.Commits = append(all.Records, page.Records...), append(all.Commits, page.Commits...)
		if all = page; all.Through >= commit && !all.More {
			return all
		}
	}
}

// ending returns the verdict of the error event, which must be the last.
func (s *stream) ending(t *testing.T) string {
	t.Helper()
	for {
		if _, err := s.NextNamed(); err != nil {
			rest, readErr := io.ReadAll(s.Reader)
			expect.Must(t, readErr)
			expect.Equal(t, "after the error", string(rest), "")
			return verdict(err)
		}
	}
}
