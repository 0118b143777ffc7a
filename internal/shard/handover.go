package shard

import (
	"context"
	"slices"
	"time"

	"github.com/hashicorp/raft"

	"github.com/synodsync/synod/internal/peer"
	"github.com/synodsync/synod/internal/wait"
)

// steadyTime is how long a replica must have kept up before it is given the lead
// only because it is preferred. A node that keeps failing then moves nothing.
const steadyTime = 2 * time.Second

// handover asks the proposer to pass the lead on, between two entries.
type handover struct {
	to   raft.ServerID
	done chan bool
}

// HandOver passes the lead to the first of the candidates that is fit to take it,
// and reports whether it did. No proposal gets an unknown outcome from it.
func (r *Replica) HandOver(ctx context.Context, candidates []ID) bool {
	l := r.life.Load()
	for _, id := range candidates {
		server := id.server(raft.Voter)
		follower := l.followers.get(server.ID)
		if id == r.config.ID || follower.condition.Unwilling || !follower.near(l.raft.LastIndex()) || !slices.Contains(l.members(), server) {
			continue
		}
		request := handover{to: server.ID, done: make(chan bool, 1)}
		select {
		case l.handovers <- request:
			nudge(l.queue.wake)
		default:
			return false
		}
		select {
		case done := <-request.done:
			return done
		case <-ctx.Done():
			return false
		}
	}
	return false
}

// HasHeir reports whether any other voter is up and willing to lead.
func (r *Replica) HasHeir() bool {
	return slices.ContainsFunc(r.life.Load().members(), func(server raft.Server) bool {
		follower := r.followers.get(server.ID)
		return server.Suffrage == raft.Voter && follower.live() && !follower.condition.Unwilling
	})
}

// Prefer hands the lead to a replica once that has kept up for a while.
func (r *Replica) Prefer(ctx context.Context, id ID) bool {
	return time.Since(r.followers.get(id.serverID()).steadySince) >= steadyTime && r.HandOver(ctx, []ID{id})
}

// handOver runs on the proposer, so no entry is in flight and none is started.
// raft's own transfer is not used: interrupted, it can leave a replica refusing
// every write in its later terms.
func (l *life) handOver(term uint64, to raft.ServerID) bool {
	const poll = time.Millisecond
	waitUntil := func(done func() bool) bool {
		for deadline := time.Now().Add(l.config.ElectionTimeout); !done(); {
			if time.Now().After(deadline) || !wait.For(l.ctx, poll) {
				return false
			}
		}
		return true
	}
	if !waitUntil(func() bool { return l.followers.get(to).matched >= l.raft.LastIndex() }) || !l.leads(term) {
		return false
	}
	// The call may have arrived even if it failed, so the wait comes either way.
	_ = l.callWithin(l.config.ElectionTimeout, to, peer.MethodTimeoutNow, &point{From: l.name, Term: term}, new(point))
	return waitUntil(func() bool { return !l.leads(term) })
}

// TimeoutNow implements [raft.Transport]. Only raft's own transfer would call it.
func (*life) TimeoutNow(raft.ServerID, raft.ServerAddress, *raft.TimeoutNowRequest, *raft.TimeoutNowResponse) error {
	return raft.ErrUnsupportedProtocol
}

// onTimeoutNow starts an election, unless the call comes late, from an older term.
func (r *Replica) onTimeoutNow(ctx context.Context, call *point) (*point, error) {
	l := r.life.Load()
	if call.Term != l.raft.CurrentTerm() || l.raft.State() == raft.Leader {
		return &point{}, nil
	}
	_, err := deliver[raft.TimeoutNowResponse](ctx, l, &raft.TimeoutNowRequest{RPCHeader: header(call.From)})
	return &point{}, err
}
