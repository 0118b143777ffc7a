package cluster

import (
	"context"
	"slices"
	"time"

	"github.com/synodsync/synod/internal/placement"
	"github.com/synodsync/synod/internal/shard"
	"github.com/synodsync/synod/internal/wait"
)

// gossipGrace is how long gossip may lag behind what the directory's leader sees for
// itself. After many restarts it can take minutes to give a dead node up.
const gossipGrace = 20 * time.Second

// plan has the directory's leader say where each group should be, until the node
// closes. Carrying that out is up to each group's own leader.
func (n *Node) plan() {
	for wait.For(n.ctx, wait.Tick(upkeepInterval)) {
		if n.leading(n.directory) == nil {
			continue
		}
		ctx, cancel := context.WithTimeout(n.ctx, Patience)
		for _, change := range n.nextAmendments(n.known.Load().directory) {
			// One that fails is planned again.
			n.amendDirectory(ctx, change)
		}
		cancel()
	}
}

func (n *Node) nextAmendments(d *directory) (changes []*amendment) {
	var nodes []placement.Node
	for _, m := range d.Members {
		replica, id := n.directory.local.Load().replica, shard.ID{Node: m.ID, Number: m.Replica}
		alive, deadFor := n.gossip.health(m.ID)
		if silence := replica.Silence(id); silence >= n.config.DeadAfter+gossipGrace {
			alive, deadFor = false, silence
		}
		leaving := m.Draining || m.Lost || deadFor >= n.config.DeadAfter
		if leaving && !d.needs(m.ID) {
			n.config.Log.Info("removing a node", "node", m.Name)
			changes = append(changes, &amendment{Remove: &m})
			continue
		}
		nodes = append(nodes, placement.Node{ID: m.ID, Zone: m.Zone, Alive: alive && !m.Lost, Leaving: leaving, Short: replica.ShortOfRoom(id)})
	}
	// The directory is small, so it is left out of the shards' balance and throttle.
	for first, plans := range map[int][]plan{directoryGroup: {d.Own}, 0: d.Shards} {
		groups := make([]placement.Group, len(plans))
		for i, p := range plans {
			groups[i] = placement.Group{Voters: p.nodes(), Moving: p.Moving}
		}
		for _, change := range placement.Plan(nodes, groups, d.Copies) {
			m := &move{Group: first + change.Group, Generation: plans[change.Group].Generation, Voters: change.Voters}
			if slices.ContainsFunc(m.Voters, func(node string) bool { return !slices.Contains(groups[change.Group].Voters, node) }) {
				n.config.Log.Info("moving", "shard", m.Group, "to", d.names(m.Voters))
			}
			changes = append(changes, &amendment{Move: m})
		}
	}
	return changes
}
