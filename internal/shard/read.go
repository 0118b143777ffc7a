package shard

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/hashicorp/raft"

	"github.com/synodsync/synod/internal/peer"
)

// ErrBehind says that a follower is too far behind to wait for. Its leader can
// serve the read.
var ErrBehind = errors.New("the replica is behind its leader")

// followerWait is how long a read waits for a follower to catch up.
const followerWait = 250 * time.Millisecond

// Barrier returns once the replica's state holds every write that was
// acknowledged, on any node, before the call. It writes nothing to disk.
func (r *Replica) Barrier(ctx context.Context) error {
	index, err := r.reads.join(ctx)
	if err != nil || r.config.FSM.Position().Index >= index {
		return err
	}
	if r.life.Load().raft.State() != raft.Leader {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, followerWait)
		defer cancel()
	}
	if r.config.FSM.Await(ctx, index) != nil {
		return ErrBehind
	}
	return nil
}

// readIndex finds an index that covers all writes acknowledged so far.
func (r *Replica) readIndex() (uint64, error) {
	l, changed := r.life.Load(), r.changes.next()
	ctx, cancel := context.WithTimeout(l.ctx, 2*replyTime)
	defer cancel()
	leader := r.Leader()
	switch leader {
	case ID{}:
		return 0, ErrNotLeader
	case r.config.ID:
		committed, err := l.confirm(ctx, &point{})
		return committed.Index, err
	}
	committed := new(point)
	if r.host.callUnless(ctx, changed, leader, peer.MethodReadIndex, &point{From: r.name, Term: l.raft.CurrentTerm()}, committed) != nil {
		return 0, ErrNotLeader
	}
	_, err := r.onAnnounce(ctx, committed)
	return committed.Index, err
}

func (r *Replica) onReadIndex(ctx context.Context, asker *point) (*point, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*replyTime)
	defer cancel()
	return r.life.Load().confirm(ctx, asker)
}

func (r *Replica) onTerm(context.Context, *point) (*point, error) {
	return &point{Term: r.life.Load().raft.CurrentTerm()}, nil
}

// confirm returns the leader's commit index, once a majority of the voters has
// been seen in no later term since the read began. No newer leader can have
// acknowledged anything before that. The follower who asks is one such witness.
//
// raft's VerifyLeader will not do: it counts learners, and replies to calls
// that were sent before the read.
func (l *life) confirm(ctx context.Context, witness *point) (*point, error) {
	committed := &point{From: l.name, Term: l.opened.Load()}
	committed.Index = l.raft.CommitIndex()
	members := l.members()
	if !l.leads(committed.Term) {
		return committed, ErrNotLeader
	}
	var voters, agreed int
	var others []raft.ServerID
	for _, server := range members {
		if server.Suffrage != raft.Voter {
			continue
		}
		voters++
		if id := string(server.ID); id == l.name || id == witness.From && witness.Term <= committed.Term {
			agreed++
		} else {
			others = append(others, server.ID)
		}
	}
	if needed := voters/2 + 1 - agreed; needed > 0 && !l.poll(ctx, others, committed.Term, needed) {
		return committed, ErrNotLeader
	}
	return committed, nil
}

// poll reports whether enough of the voters are in no later term than this.
func (l *life) poll(ctx context.Context, voters []raft.ServerID, term uint64, needed int) bool {
	answers := make(chan bool, len(voters))
	for _, id := range voters {
		go func() {
			var theirs point
			answers <- l.host.call(ctx, parseID(id), peer.MethodTerm, &point{}, &theirs) == nil && theirs.Term <= term
		}()
	}
	for range voters {
		if <-answers {
			if needed--; needed == 0 {
				return true
			}
		}
	}
	return false
}

// rounds lets waiting reads share one run. A read joins only a run that has not
// begun, so the run's calls are all sent after the read arrived.
type rounds struct {
	run func() (uint64, error)

	mu      sync.Mutex
	next    *round
	running bool
}

type round struct {
	done  chan struct{}
	index uint64
	err   error
}

func (g *rounds) join(ctx context.Context) (uint64, error) {
	g.mu.Lock()
	if g.next == nil {
		g.next = &round{done: make(chan struct{})}
	}
	joined := g.next
	if !g.running {
		g.running = true
		go g.drain()
	}
	g.mu.Unlock()
	select {
	case <-joined.done:
		return joined.index, joined.err
	case <-ctx.Done():
		return 0, ErrTimedOut
	}
}

func (g *rounds) drain() {
	for {
		g.mu.Lock()
		current := g.next
		g.next, g.running = nil, current != nil
		g.mu.Unlock()
		if current == nil {
			return
		}
		current.index, current.err = g.run()
		close(current.done)
	}
}
