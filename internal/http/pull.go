package http

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/synodsync/synod/internal/cluster"
	"github.com/synodsync/synod/internal/query"
	"github.com/synodsync/synod/protocol"
)

const maxWaitSeconds = 300

func pull(x *exchange) *protocol.Problem {
	q := x.feedQuery(query.KindPull)
	wait := time.Duration(x.number("wait", 0, 0, maxWaitSeconds)) * time.Second
	switch {
	case x.problem != nil:
		return x.problem
	case strings.Contains(x.r.Header.Get("Accept"), eventStream):
		return x.stream(q, "page")
	case wait > 0 && q.Cursor != "":
		return x.longPoll(q, wait)
	default:
		return x.read(q)
	}
}

func notifications(x *exchange) *protocol.Problem {
	q := x.feedQuery(query.KindHints)
	if q.Name = x.paramID("exclude_own"); x.problem != nil {
		return x.problem
	}
	return x.stream(q, "changed")
}

func (x *exchange) feedQuery(kind query.Kind) *query.Query {
	q := &query.Query{Kind: kind, Cursor: x.param("cursor"), View: x.paramID("view"), Limit: x.limit(), Stale: x.stale()}
	for _, key := range slices.Sorted(maps.Keys(x.query())) {
		if name, isParam := strings.CutPrefix(key, "param."); isParam {
			q.Params = append(q.Params, query.Param{Name: name, Value: x.param(key)})
		}
	}
	return q
}

// watch starts a wait on the space, which the caller must end with unwatch.
func (x *exchange) watch() *cluster.Watch {
	x.began = time.Time{}
	x.node.Metrics().Streams.Inc()
	return x.node.Watch(x.grant.Space)
}

func (x *exchange) unwatch(watch *cluster.Watch) {
	watch.Close()
	x.node.Metrics().Streams.Dec()
}

// longPoll answers once there is a commit for the reader, or the wait is over.
func (x *exchange) longPoll(q *query.Query, wait time.Duration) *protocol.Problem {
	watch := x.watch()
	defer x.unwatch(watch)
	over := time.NewTimer(min(wait, time.Until(x.token.Expires)))
	defer over.Stop()
	for {
		answer := x.ask(q)
		if answer.Failed() || !answer.Empty {
			return x.send(answer)
		}
		// The first page showed all that came before the request. Any later state will do.
		q.Cursor, q.Stale = answer.Cursor, true
		if answer.More {
			watch.Wake()
		}
		select {
		case <-watch.Changed:
			continue
		case <-over.C:
		case <-x.stopping:
		case <-x.r.Context().Done():
		}
		return x.send(answer)
	}
}
