package cluster

import (
	"context"
	"errors"
	"fmt"

	"github.com/synodsync/synod/internal/disk"
	"github.com/synodsync/synod/internal/fsm"
	"github.com/synodsync/synod/internal/query"
	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/internal/shard"
)

// serve carries out an errand on this node.
func (n *Node) serve(ctx context.Context, e *errand) (render.Answer, error) {
	if !n.isServing() {
		return render.Answer{}, shard.ErrNotLeader
	}
	switch e.Task {
	case taskAdmit:
		return n.sponsor(ctx, e.Payload)
	case taskAwaitApp:
		_, err := n.awaitApp(ctx, e.Version)
		return render.Answer{}, err
	case taskActivity:
		return n.activityHere()
	case taskCondemn:
		n.fail(fmt.Errorf("%w: its copy of the directory differs from the majority's", disk.ErrCorrupt))
		return render.Answer{}, nil
	}
	g := n.group(e.Group)
	if g == nil {
		return render.Answer{}, fmt.Errorf("there is no shard %d", e.Group)
	}
	l := g.local.Load()
	if l == nil {
		return render.Answer{}, shard.ErrNotLeader
	}
	answer, err := n.serveReplica(ctx, g, l, e)
	if errors.Is(err, fsm.ErrClosed) {
		err = shard.ErrNotLeader
	}
	return answer, err
}

func (n *Node) serveReplica(ctx context.Context, g *group, l *local, e *errand) (render.Answer, error) {
	switch e.Task {
	case taskExtent:
		status := l.replica.Status()
		return render.Encode(extent{Term: status.LastTerm, Index: status.LastIndex}), nil
	case taskPropose:
		return l.propose(ctx, e)
	case taskQuery:
		var q query.Query
		if _, err := q.UnmarshalMsg(e.Payload); err != nil {
			return render.Answer{}, err
		}
		return n.queryHere(ctx, l, &q)
	case taskVerify:
		return n.verifyHere(ctx, g.id, l)
	case taskDescribe:
		if here := n.describeHere(g.id, l); len(here.Voters) > 0 {
			return render.Encode(here), nil
		}
		return render.Answer{}, shard.ErrNotLeader
	case taskAwait:
		return n.awaitHere(ctx, l, e)
	default:
		return render.Answer{}, fmt.Errorf("unknown task %d", e.Task)
	}
}

// propose commits a command. The reply is built here, off the FSM's goroutine.
func (l *local) propose(ctx context.Context, e *errand) (render.Answer, error) {
	if !e.Urgent && !l.replica.HasRoom() {
		return render.Answer{}, shard.ErrDiskFull
	}
	result, err := l.replica.Propose(ctx, e.Space, e.Payload)
	switch result := result.(type) {
	case *fsm.Outcome:
		return render.Reply(result.Request, &result.Reply), nil
	case render.Answer:
		return result, nil
	case error:
		return render.Answer{}, result
	default:
		return render.Answer{}, err
	}
}

func (n *Node) queryHere(ctx context.Context, l *local, q *query.Query) (render.Answer, error) {
	if !q.Stale {
		if err := l.replica.Barrier(ctx); err != nil {
			return render.Answer{}, err
		}
	}
	if q.Limit > 0 {
		// Pages are work for the processor: more at once would only take more memory.
		select {
		case n.pages <- struct{}{}:
			defer func() { <-n.pages }()
		case <-ctx.Done():
			return render.Answer{}, shard.ErrOverloaded
		}
	}
	return query.Run(ctx, l.state, l.spaces, q)
}
