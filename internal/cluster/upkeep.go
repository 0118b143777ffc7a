package cluster

import (
	"context"
	"slices"
	"time"
)

const upkeepInterval = 250 * time.Millisecond

// followDirectory has the groups that this node leads do what the directory
// says. Each step can be repeated, so one that fails is simply tried again.
func (n *Node) followDirectory() error {
	for {
		known := n.known.Load()
		ctx, cancel := context.WithTimeout(n.ctx, Patience)
		n.addLearners(ctx, known.directory)
		for _, g := range n.shards {
			if l := n.leading(g); l != nil && l.spaces.Running().App.Version < known.App.Version {
				n.deployTo(ctx, g, &known.App)
			}
		}
		cancel()
		if !pause(n.ctx, upkeepInterval, known.superseded) {
			return nil
		}
	}
}

// addLearners gives each newly admitted node its copy of the directory.
func (n *Node) addLearners(ctx context.Context, d *directory) {
	l := n.leading(n.directory)
	if l == nil {
		return
	}
	status := l.replica.Status()
	_, wanted := d.replicas(directoryGroup)
	for _, id := range wanted {
		if !slices.Contains(status.Learners, id) && l.replica.AddLearner(ctx, id) != nil {
			return
		}
	}
}
