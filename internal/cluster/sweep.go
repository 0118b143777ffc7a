package cluster

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/fsm"
	"github.com/synodsync/synod/internal/wait"
)

// A busy space prunes itself as it is written. The sweep finds the idle ones.
const (
	sweepInterval = time.Second
	// sweepSpaces and sweepProposals bound one round in one shard.
	sweepSpaces    = 1000
	sweepProposals = 128
)

// sweep prunes what is past retention in the shards that this node leads.
func (n *Node) sweep() {
	after := make([]string, len(n.shards))
	for interval := sweepInterval; wait.For(n.ctx, interval); {
		interval = sweepInterval
		for _, g := range n.shards {
			l := n.leading(g)
			if l == nil || l.spaces.Running().App.Closed {
				continue
			}
			due, last, err := n.findDue(l, after[g.id])
			if err != nil && !errors.Is(err, fsm.ErrClosed) && n.ctx.Err() == nil {
				n.fail(err)
				return
			}
			// A space with more to prune is found again at once.
			if n.prune(l, due) {
				interval = retryDelay
			} else {
				after[g.id] = last
			}
		}
	}
}

// findDue looks at the spaces after the given one. last is where to go on, or
// "" at the end.
func (n *Node) findDue(l *local, after string) (due map[string]engine.Space, last string, err error) {
	view, err := l.state.View(n.ctx)
	if err != nil {
		return nil, "", err
	}
	retention, now, seen := l.spaces.Running().Rules.Retention(), n.config.Now().UnixMilli(), 0
	due = map[string]engine.Space{}
	for name, space := range view.Spaces("", after) {
		if space.Due(name, retention, now) {
			due[name] = space
		}
		if seen++; seen == sweepSpaces || len(due) == sweepProposals {
			last = name
			break
		}
	}
	return due, last, view.Close()
}

// prune takes one step in each space, and reports whether any step was too short.
// One that only comes due again must not count: a steady trickle of old commits
// would keep the sweep from ever reaching the spaces after it.
func (n *Node) prune(l *local, due map[string]engine.Space) (unfinished bool) {
	ctx, cancel := context.WithTimeout(n.ctx, Patience)
	defer cancel()
	var proposals sync.WaitGroup
	var once sync.Once
	running := l.spaces.Running()
	for name, before := range due {
		proposals.Go(func() {
			command := fsm.Command{App: running.App.Version, Request: &engine.Request{Space: name}}
			payload, err := command.MarshalMsg(nil)
			if err != nil {
				return
			}
			// A step that fails is due again in the next round.
			result, _ := l.replica.Propose(ctx, name, payload)
			outcome, ok := result.(*fsm.Outcome)
			if !ok {
				return
			}
			// Nothing moves if this node's clock is ahead of the shard's.
			if after := outcome.Reply.Space; after != before && after.Due(name, running.Rules.Retention(), after.Time) {
				once.Do(func() { unfinished = true })
			}
		})
	}
	proposals.Wait()
	return unfinished
}
