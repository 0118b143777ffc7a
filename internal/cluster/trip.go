package cluster

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/internal/shard"
	"github.com/synodsync/synod/internal/wait"
)

// Patience is how long a request may spend looking for a leader and waiting for
// it. It leaves time to answer within ten seconds.
const Patience = 8 * time.Second

const retryDelay = 20 * time.Millisecond

// trip is one request on its way to a group's leader.
type trip struct {
	node  *Node
	group *group
	// repeatable says that the FSM would recognise a second copy, or that the
	// request changes nothing.
	repeatable bool
	// uncertain says that an attempt may have reached the log.
	uncertain bool
	// until, if set, ends the attempts sooner than their own context would.
	until context.Context
}

// toLeader has the leader carry out an errand, trying until the context ends.
func (t *trip) toLeader(ctx context.Context, e *errand) (render.Answer, error) {
	for {
		leader, changed := t.node.findLeader(t.group)
		answer, err := t.attempt(ctx, leader, e, changed)
		switch {
		case errors.Is(err, shard.ErrUnknown):
			if t.uncertain = t.uncertain || e.Task == taskPropose; !t.repeatable {
				return answer, err
			}
		case t.uncertain && (errors.Is(err, shard.ErrOverloaded) || errors.Is(err, shard.ErrDiskFull)):
			// Only a result can settle the earlier attempt.
		case !errors.Is(err, shard.ErrNotLeader) && !errors.Is(err, shard.ErrBehind):
			return answer, err
		}
		if !wait.Unless(ctx, retryDelay, changed) || t.until != nil && t.until.Err() != nil {
			return answer, shard.ErrTimedOut
		}
	}
}

func (t *trip) attempt(ctx context.Context, leader string, e *errand, changed <-chan struct{}) (render.Answer, error) {
	switch leader {
	case "":
		return render.Answer{}, shard.ErrNotLeader
	case t.node.id():
		answer, err := t.node.serve(ctx, e)
		if errors.Is(err, shard.ErrNotLeader) {
			t.group.hint.Store(nil)
		}
		return answer, err
	}
	// A deposed leader may never answer. Only a repeatable request can leave it.
	if !t.repeatable {
		changed = nil
	}
	answer, successor, err := t.node.forward(ctx, leader, e, changed)
	if errors.Is(err, shard.ErrNotLeader) || errors.Is(err, shard.ErrUnknown) {
		if successor == "" {
			successor = t.voterAfter(leader)
		}
		t.group.hint.Store(&successor)
	}
	return answer, err
}

// voterAfter takes the voters in turn. A silent one costs seconds each time that
// it is tried, so chance must not pick it again.
func (t *trip) voterAfter(node string) string {
	voters, _ := t.node.known.Load().replicas(t.group.id)
	i := slices.IndexFunc(voters, func(voter shard.ID) bool { return voter.Node == node })
	return voters[(i+1)%len(voters)].Node
}

// findLeader returns the node to try, or "", and a channel, which may be nil,
// that is closed when there is a better idea.
func (n *Node) findLeader(g *group) (node string, changed <-chan struct{}) {
	if l := g.local.Load(); l != nil {
		changed = l.replica.Changed()
		if node = l.replica.Leader().Node; node != "" || g.rooted.Load() {
			return node, changed
		}
	}
	if hint := g.hint.Load(); hint != nil && *hint != "" {
		return *hint, nil
	}
	voters, _ := n.known.Load().replicas(g.id)
	guess := voters[rand.IntN(len(voters))].Node
	g.hint.Store(&guess)
	return guess, nil
}

// finish turns the end of a trip into its answer.
func (t *trip) finish(answer render.Answer, err error) render.Answer {
	if err != nil {
		return t.node.answerFor(err, t.uncertain)
	}
	return answer
}
