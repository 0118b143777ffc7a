package apps

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/protocol"
)

// subscription says how to open a stream.
type subscription struct {
	node            int
	token, path     string
	lastEventID     string
	overHTTP2       bool
	wantsHeartbeats bool
}

// stream reads server-sent events.
type stream struct {
	subscription
	response *http.Response
	lines    *bufio.Reader
	close    func()
}

// event has no name if it is a comment.
type event struct{ name, id, data string }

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
	if s.response, err = transport.RoundTrip(r); err != nil { //nolint:bodyclose // Ending the context closes it.
		return fmt.Errorf("%w: %w", testcluster.ErrNoReply, err)
	}
	if s.response.StatusCode != http.StatusOK {
		body, err := io.ReadAll(s.response.Body)
		if err != nil {
			return fmt.Errorf("%w: %w", testcluster.ErrNoReply, err)
		}
		return testcluster.Reply{Status: s.response.StatusCode, Header: s.response.Header, Body: body}.Decode(nil)
	}
	s.lines = bufio.NewReader(s.response.Body)
	return nil
}

func subscribe(t *testing.T, c *testcluster.Cluster, s subscription) *stream {
	t.Helper()
	opened, err := testcluster.Retry(t.Context(), func() (*stream, error) { return s.open(t.Context(), c) })
	expect.Must(t, err)
	t.Cleanup(opened.close)
	return opened
}

// next returns the next event. An error event is returned as its problem.
func (s *stream) next() (e event, err error) {
	for {
		line, err := s.lines.ReadString('\n')
		if err != nil {
			return e, fmt.Errorf("%w: %w", testcluster.ErrNoReply, err)
		}
		switch name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": "); {
		case name == "event":
			e.name = value
		case name == "id":
			e.id = value
		case name == "data":
			e.data += value
		case name == "" && e.name == "error":
			problem := new(protocol.Problem)
			if err := json.Unmarshal([]byte(e.data), problem); err != nil {
				return e, err
			}
			return e, problem
		case name == "" && (e.name != "" || s.wantsHeartbeats):
			return e, nil
		}
	}
}

func (s *stream) nextPage() (page protocol.Page, err error) {
	e, err := s.next()
	if err == nil {
		err = json.Unmarshal([]byte(e.data), &page, json.RejectUnknownMembers(true))
	}
	if err == nil && (e.name != "page" || e.id != page.Cursor) {
		err = fmt.Errorf("%+v is not a page with its cursor as its id", e)
	}
	return page, err
}

// through returns all that comes up to a commit, as one page.
func (s *stream) through(t *testing.T, commit int64) (all protocol.Page) {
	t.Helper()
	for {
		page, err := s.nextPage()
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
		if _, err := s.next(); err != nil {
			rest, readErr := io.ReadAll(s.lines)
			expect.Must(t, readErr)
			expect.Equal(t, "after the error", string(rest), "")
			return verdict(err)
		}
	}
}
