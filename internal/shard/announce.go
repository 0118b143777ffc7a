package shard

import (
	"context"

	"github.com/synodsync/synod/internal/peer"
)

// raft tells an idle follower of a commit only with its next append. Where a
// reader waits on the follower, the leader's word is passed on at once.

// announce tells the watched followers that the entry at index is committed.
func (l *life) announce(term, index uint64) {
	for _, id := range l.followers.watched() {
		// If it is lost, the next append says the same.
		go func() {
			_ = l.callWithin(replyTime, id, peer.MethodAnnounce, &point{From: l.name, Term: term, Index: index}, new(point))
		}()
	}
}

// onAnnounce takes the word of a leader that an entry of its own term is committed.
func (r *Replica) onAnnounce(_ context.Context, committed *point) (*point, error) {
	for {
		known := r.committed.Load()
		if known != nil && known.Index >= committed.Index {
			return &point{}, nil
		}
		if r.committed.CompareAndSwap(known, committed) {
			nudge(r.announced)
			return &point{}, nil
		}
	}
}

// passOnAnnouncements gives raft each as an empty append after the committed
// entry. If that entry has yet to arrive, the append that brings it commits it.
func (r *Replica) passOnAnnouncements() {
	for {
		select {
		case <-r.announced:
		case <-r.ctx.Done():
			return
		}
		r.order.Lock()
		known, raft := r.committed.Load(), r.life.Load().raft
		if raft.CommitIndex() < known.Index && known.Index <= raft.LastIndex() {
			// It fails only when the replica is closing.
			_, _ = r.append(r.ctx, &appendCall{From: known.From, Term: known.Term, PrevIndex: known.Index, PrevTerm: known.Term})
		}
		r.order.Unlock()
	}
}
