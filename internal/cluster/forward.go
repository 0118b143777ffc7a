package cluster

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/synodsync/synod/internal/fsm"
	"github.com/synodsync/synod/internal/peer"
	"github.com/synodsync/synod/internal/query"
	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/internal/shard"
)

// returnTime is kept back from a forwarded errand's time, so that the other
// node's word on it arrives before this one gives up.
const returnTime = 250 * time.Millisecond

// setbacks are the errors that cross between nodes, by their place here.
var setbacks = [...]error{
	nil, shard.ErrNotLeader, shard.ErrOverloaded, shard.ErrTimedOut, shard.ErrUnknown, shard.ErrBehind, shard.ErrDiskFull,
	fsm.ErrOtherApp, query.ErrTooStale, query.ErrNeedsSync, shard.ErrShareFull,
}

// forward has another node carry out an errand. It also returns that node's idea
// of who leads. It stops waiting if abort is closed.
func (n *Node) forward(ctx context.Context, node string, e *errand, abort <-chan struct{}) (answer render.Answer, leader string, err error) {
	if deadline, ok := ctx.Deadline(); ok {
		if e.TimeoutMs = (time.Until(deadline) - returnTime).Milliseconds(); e.TimeoutMs <= 0 {
			return answer, "", shard.ErrTimedOut
		}
	}
	request, err := e.MarshalMsg(nil)
	if err != nil {
		return answer, "", err
	}
	reply, err := n.network.Call(ctx, node, peer.LaneRequests, peer.MethodForward, request, abort)
	if errors.Is(err, peer.ErrNotSent) {
		return answer, "", shard.ErrNotLeader
	}
	var r receipt
	if err == nil {
		_, err = r.UnmarshalMsg(reply)
	}
	if err != nil || r.Setback < 0 || r.Setback >= len(setbacks) {
		return answer, "", shard.ErrUnknown
	}
	return r.Answer, r.Leader, setbacks[r.Setback]
}

func (n *Node) onForward(ctx context.Context, request []byte) ([]byte, error) {
	var e errand
	if _, err := e.UnmarshalMsg(request); err != nil {
		return nil, err
	}
	if e.TimeoutMs > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(e.TimeoutMs)*time.Millisecond)
		defer cancel()
	}
	answer, err := n.serve(ctx, &e)
	r := receipt{Answer: answer, Setback: slices.Index(setbacks[:], err)}
	switch {
	case r.Setback < 0:
		r = receipt{Answer: n.answerFor(err, false)}
	case errors.Is(err, shard.ErrNotLeader) && n.isServing():
		if g := n.group(e.Group); g != nil {
			if l := g.local.Load(); l != nil {
				r.Leader = l.replica.Leader().Node
			}
		}
	}
	return r.MarshalMsg(nil)
}
