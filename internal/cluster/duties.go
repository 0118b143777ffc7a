package cluster

import (
	"context"
	"slices"
	"time"

	"github.com/synodsync/synod/internal/shard"
	"github.com/synodsync/synod/internal/wait"
)

const (
	upkeepInterval = 250 * time.Millisecond
	// stepPatience keeps a group that is stuck from holding up the others.
	stepPatience = 2 * time.Second
)

// lead has the groups that this node leads do what the directory says, until the
// node closes. Each step can be repeated, so one that fails is tried again, by
// whichever node leads by then.
func (n *Node) lead() {
	for interval := upkeepInterval; wait.Unless(n.ctx, interval, n.known.Load().superseded); {
		interval = wait.Tick(upkeepInterval)
		for _, g := range n.groups() {
			if l := n.leading(g); l != nil && n.takeStep(g, l) {
				interval = retryDelay
			}
		}
	}
}

// takeStep reports whether it did something.
func (n *Node) takeStep(g *group, l *local) bool {
	ctx, cancel := context.WithTimeout(n.ctx, stepPatience)
	defer cancel()
	known := n.known.Load()
	voters, learners := known.replicas(g.id)
	switch {
	case n.mustNotLead() && l.replica.HandOver(ctx, voters):
		return true
	case l.spaces != nil && l.spaces.Running().App.Version < known.App.Version:
		return n.deployTo(ctx, g, &known.App)
	case known.plan(g.id).Moving || !l.replica.Has(voters, learners):
		return n.converge(ctx, g, l)
	default:
		return voters[0] != l.replica.ID() && l.replica.Prefer(ctx, voters[0])
	}
}

func (n *Node) converge(ctx context.Context, g *group, l *local) bool {
	// With an old directory, a new leader would undo what the last one did.
	if n.directory.local.Load().replica.Barrier(ctx) != nil {
		return false
	}
	known := n.known.Load()
	voters, learners := known.replicas(g.id)
	if !l.replica.Has(voters, learners) {
		return n.isVetted(g, l, voters) && l.replica.Converge(ctx, voters, learners)
	}
	p := known.plan(g.id)
	if !p.Moving || l.replica.Barrier(ctx) != nil {
		return false
	}
	if answer := n.amendDirectory(ctx, &amendment{Settle: &move{Group: g.id, Generation: p.Generation}}); answer.Failed() {
		return false
	}
	n.metrics.Moves.Inc()
	n.config.Log.Info("moved", "shard", g.id, "voters", n.names(voters))
	return true
}

func (n *Node) mustNotLead() bool {
	return n.stopping.Load() || n.room.short.Load()
}

func (n *Node) condition(g *group) shard.Condition {
	return shard.Condition{
		Watched:   g.id == directoryGroup || g.readers.Load() > 0,
		Unwilling: n.mustNotLead() || !n.ready.Load(), Short: n.room.short.Load(), Full: n.room.full.Load(),
	}
}

// Retire makes the node unready, and hands over the groups that it leads. It
// goes on serving requests. It returns once it leads no group that another node
// could, or when the context ends.
func (n *Node) Retire(ctx context.Context) {
	n.stopping.Store(true)
	if !n.isServing() {
		return
	}
	canHandOver := func(g *group) bool {
		l := n.leading(g)
		return l != nil && l.replica.HasHeir()
	}
	for slices.ContainsFunc(n.groups(), canHandOver) && wait.For(ctx, retryDelay) {
		continue
	}
}
