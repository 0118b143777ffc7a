package shard

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/hashicorp/raft"

	"github.com/synodsync/synod/internal/peer"
)

// When a leader's process dies, its connections close at once, while raft would
// wait out its timeouts. So followers that lose one ask each other whether the
// leader is gone, and the one with the longest log starts the election. It takes a
// majority, as a pre-vote does, so one bad link unseats nobody.

// reachPatience is how long a leader whose connection has closed may take to answer.
const reachPatience = 150 * time.Millisecond

var errLeaderLives = errors.New("the leader is not gone")

// onHangUp is told of each node whose Raft connection to this one has ended.
func (h *Host) onHangUp(node string) {
	for _, value := range h.replicas.Range {
		r := value.(*Replica)
		if leader := r.Leader(); leader.Node == node && leader != r.config.ID && r.Votes() {
			go r.life.Load().succeed(leader)
		}
	}
}

func (l *life) succeed(leader ID) {
	mine, err := l.onOrphaned(l.ctx, &point{From: leader.String(), Term: l.raft.CurrentTerm()})
	if err != nil {
		return
	}
	// The channel has room for all, since this may return before some answer.
	members := l.members()
	answers, voters, asked := make(chan *point, len(members)), 0, 0
	for _, server := range members {
		if server.Suffrage != raft.Voter {
			continue
		}
		if voters++; string(server.ID) != l.name && parseID(server.ID) != leader {
			asked++
			go func() {
				theirs := new(point)
				if l.callWithin(2*reachPatience, server.ID, peer.MethodOrphaned, &point{From: leader.String(), Term: mine.Term}, theirs) != nil {
					theirs = nil
				}
				answers <- theirs
			}()
		}
	}
	agreed := 1
	for range asked {
		theirs := <-answers
		if theirs == nil {
			continue
		}
		if cmp.Or(cmp.Compare(theirs.Index, mine.Index), cmp.Compare(theirs.From, mine.From)) > 0 {
			return
		}
		agreed++
	}
	if 2*agreed > voters {
		// If it fails, raft's own timeouts follow.
		_, _ = l.onTimeoutNow(l.ctx, mine)
	}
}

// onOrphaned answers with the end of the replica's log, if it too follows the
// named leader in that term and cannot reach it.
func (r *Replica) onOrphaned(_ context.Context, lost *point) (*point, error) {
	l := r.life.Load()
	follows := func() bool { return r.Leader().String() == lost.From && l.raft.CurrentTerm() == lost.Term }
	if !follows() || l.callWithin(reachPatience, raft.ServerID(lost.From), peer.MethodTerm, &point{}, new(point)) == nil || !follows() {
		return nil, errLeaderLives
	}
	return &point{From: r.name, Term: lost.Term, Index: l.raft.LastIndex()}, nil
}
