package workload

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"

	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/jepsen-lite/history"
	"github.com/synodsync/synod/protocol"
)

// manner is how a follower gets its pages.
type manner int

const (
	asking manner = iota
	askingStale
	polling
	streaming
)

// follower reads a space's feed, taking its cursor from node to node.
type follower struct {
	*client
	space  string
	manner manner
	cursor string
	limit  int
	// through is how far it has an exact state, or -1. lost says that a reply
	// made no sense, and that it has given up.
	through atomic.Int64
	lost    atomic.Bool
}

func (l *Load) newFollower(name, space string, m manner) *follower {
	f := &follower{client: l.newClient(name), space: space, manner: m, limit: 20}
	f.patience = 3 * hasty
	f.through.Store(-1)
	return f
}

func (f *follower) follow(ctx context.Context) {
	for !f.lost.Load() && f.rest(ctx) {
		// Starting again tests first syncs, whose pages come from different nodes.
		if !f.finishing.Load() && f.oneIn(50) {
			f.restart()
		}
		if f.manner == streaming {
			f.stream(ctx)
		} else {
			f.pull(ctx)
		}
	}
}

func (f *follower) restart() {
	f.cursor = ""
	f.through.Store(-1)
}

func (f *follower) exchange() exchange {
	query := url.Values{"cursor": {f.cursor}, "limit": {fmt.Sprint(f.limit/4 + f.random.IntN(f.limit))}}
	x := exchange{op: history.Op{Kind: history.Pull, Space: f.space, Fresh: f.cursor == ""}}
	switch f.manner {
	case askingStale:
		query.Set("consistency", "stale")
		x.op.Stale = true
	case polling:
		query.Set("wait", "1")
		x.op.Waits = true
	case streaming:
		x.request.Header = http.Header{"Accept": {"text/event-stream"}}
		x.op.Stale, x.op.Waits = true, true
	}
	x.request.Path = testcluster.SpacePath(f.space, "pull") + "?" + query.Encode()
	if f.space == f.counters {
		x.refusals = []protocol.Code{protocol.CodeResetRequired}
	}
	return x
}

// pull reads pages until it is up to date, or one fails.
func (f *follower) pull(ctx context.Context) {
	for more := true; more; {
		op, _ := send[protocol.Page](ctx, f.client, f.exchange())
		f.take(op)
		more = op.Page != nil && op.Page.More
	}
}

func (f *follower) take(op *history.Op) {
	switch {
	case op.Surprise:
		f.lost.Store(true)
	case op.Page != nil:
		if f.cursor = op.Page.Cursor; !op.Page.More {
			f.through.Store(op.Page.Through)
		}
	case op.Outcome == history.OK:
		f.restart()
	}
}

// stream stays with one stream for as long as it lasts, so that one which has
// fallen silent leaves the follower behind.
func (f *follower) stream(ctx context.Context) {
	x := f.exchange()
	op := f.begin(x)
	err := f.readEvents(ctx, x.request, func(page *protocol.Page) {
		f.end(op, page, nil, nil)
		f.take(op)
		x.op.Fresh = false
		op = f.begin(x)
	})
	f.end(op, nil, err, x.refusals)
	f.take(op)
}

// readEvents always returns an error: a stream has no proper end.
func (f *follower) readEvents(ctx context.Context, request testcluster.Request, onPage func(*protocol.Page)) error {
	response, err := f.api.Open(ctx, f.node, request)
	events, err := testcluster.ReadEvents(response, err)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	for {
		page, err := events.NextPage()
		if err != nil {
			return err
		}
		onPage(&page)
	}
}
