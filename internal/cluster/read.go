package cluster

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/fsm"
	"github.com/synodsync/synod/internal/query"
	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/internal/shard"
	"github.com/synodsync/synod/protocol"
)

// Read answers a query in the grant's space. The context needs a deadline.
func (n *Node) Read(ctx context.Context, g *Grant, q query.Query) render.Answer {
	t := trip{node: n, group: n.shardOf(g.Space), repeatable: true}
	for err := n.renew(g); ; {
		var answer render.Answer
		if err == nil {
			q.App, q.Space, q.Caller, q.Now = g.known.App.Version, g.Space, g.Caller, n.config.Now().UnixMilli()
			answer, err = t.query(ctx, &q)
		}
		switch {
		case errors.Is(err, query.ErrTooStale) && q.Stale:
			q.Stale, err = false, nil
		case errors.Is(err, fsm.ErrOtherApp):
			q.Stale, err = false, n.awaitSameApp(ctx, g)
		case errors.Is(err, query.ErrNeedsSync):
			return n.Write(ctx, g, &engine.Request{Sync: &engine.Sync{Capabilities: q.Capabilities}})
		default:
			return t.finish(answer, err)
		}
	}
}

// query reads from this node's replica if it can, and otherwise from the leader's.
func (t *trip) query(ctx context.Context, q *query.Query) (render.Answer, error) {
	if l := t.group.local.Load(); l != nil && t.group.rooted.Load() {
		answer, err := t.node.queryHere(ctx, l, q)
		if !errors.Is(err, shard.ErrNotLeader) && !errors.Is(err, shard.ErrBehind) && !errors.Is(err, fsm.ErrClosed) {
			return answer, err
		}
	}
	payload, err := q.MarshalMsg(nil)
	if err != nil {
		return render.Answer{}, err
	}
	return t.toLeader(ctx, &errand{Task: taskQuery, Group: t.group.id, Payload: payload})
}

// Spaces lists the spaces that have commits, in name order.
func (n *Node) Spaces(ctx context.Context, prefix, after string, limit int) render.Answer {
	known, problem := n.awaitServing(ctx)
	if problem == nil && known.App.Closed {
		problem = closedProblem()
	}
	if problem != nil {
		return render.Problem(problem)
	}
	page := protocol.Spaces{}
	for _, g := range n.shards {
		// One more than the page shows whether there is a next.
		part, err := n.spacesOf(ctx, g, &query.Query{Kind: query.KindSpaces, Name: prefix, After: after, Limit: limit + 1})
		if err != nil {
			return n.answerFor(err, false)
		}
		page.Spaces = append(page.Spaces, part...)
		slices.SortFunc(page.Spaces, func(a, b protocol.Space) int { return strings.Compare(a.Name, b.Name) })
		page.Spaces = page.Spaces[:min(len(page.Spaces), limit+1)]
	}
	if len(page.Spaces) > limit {
		page.Spaces, page.Next = page.Spaces[:limit], page.Spaces[limit-1].Name
	}
	return render.Encode(page)
}

func (n *Node) spacesOf(ctx context.Context, g *group, q *query.Query) ([]protocol.Space, error) {
	t := trip{node: n, group: g, repeatable: true}
	answer, err := t.query(ctx, q)
	var page protocol.Spaces
	if err == nil {
		err = decode(answer, &page)
	}
	return page.Spaces, err
}
