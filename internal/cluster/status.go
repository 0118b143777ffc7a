package cluster

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/synodsync/synod/internal/metrics"
	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/internal/shard"
	"github.com/synodsync/synod/protocol"
)

// describePatience keeps a status quick when a shard has no leader.
const describePatience = time.Second

// Status describes the cluster as this node sees it. It needs no quorum.
func (n *Node) Status(ctx context.Context) render.Answer {
	known, problem := n.awaitServing(ctx)
	if problem != nil {
		return render.Problem(problem)
	}
	status := protocol.Cluster{ID: known.Cluster, Logic: int(known.Logic), Restoring: known.App.Closed,
		Shards: make([]protocol.Shard, len(n.shards)), Directory: n.describe(ctx, n.directory)}
	for _, m := range known.Members {
		if m.ID != n.id() || !n.out.Load() {
			status.Nodes = append(status.Nodes, m.describe(n.gossip.contact(m.ID)))
		}
	}
	var asking sync.WaitGroup
	for i, g := range n.shards {
		asking.Go(func() { status.Shards[i] = n.describe(ctx, g) })
	}
	asking.Wait()
	return render.Encode(status)
}

func (m *member) describe(heard contact) protocol.Node {
	node := protocol.Node{Name: m.Name, ID: m.ID, Zone: m.Zone, Logic: int(m.Logic), Peer: heard.peer, State: protocol.NodeDead}
	switch {
	case m.Draining:
		node.State = protocol.NodeDraining
	case heard.alive && !m.Lost:
		node.State = protocol.NodeAlive
	}
	return node
}

// Locate describes the shard that holds a space.
func (n *Node) Locate(ctx context.Context, space string) render.Answer {
	if _, problem := n.awaitServing(ctx); problem != nil {
		return render.Problem(problem)
	}
	return render.Encode(n.describe(ctx, n.shardOf(space)))
}

func (n *Node) describe(ctx context.Context, g *group) (description protocol.Shard) {
	if l := g.local.Load(); l != nil && (g.rooted.Load() || l.replica.Leader().Node != "") {
		// A new replica hears of its leader before it has a snapshot, and so any members.
		if here := n.describeHere(g.id, l); len(here.Voters) > 0 {
			return here
		}
	}
	ctx, cancel := context.WithTimeout(ctx, describePatience)
	defer cancel()
	t := trip{node: n, group: g, repeatable: true}
	if answer, err := t.toLeader(ctx, &errand{Task: taskDescribe, Group: g.id}); err == nil && decode(answer, &description) == nil {
		return description
	}
	voters, learners := n.known.Load().replicas(g.id)
	return protocol.Shard{ID: g.id, Voters: n.names(voters), Learners: n.names(learners)}
}

func (n *Node) describeHere(id int, l *local) protocol.Shard {
	status := l.replica.Status()
	return protocol.Shard{ID: id, Leader: n.name(status.Leader), Voters: n.names(status.Voters), Learners: n.names(status.Learners),
		Moving: n.known.Load().plan(id).Moving}
}

func (n *Node) name(id shard.ID) string { return n.known.Load().names([]string{id.Node})[0] }

func (n *Node) names(ids []shard.ID) (names []string) {
	for _, id := range ids {
		names = append(names, n.name(id))
	}
	slices.Sort(names)
	return names
}

// state describes the node for its metrics.
func (n *Node) state() metrics.State {
	s := metrics.State{Ready: n.Ready(), DiskFreeBytes: n.room.free.Load(), DiskTotalBytes: n.room.total.Load(), DiskShort: n.room.short.Load()}
	if !n.isServing() {
		return s
	}
	known := n.known.Load()
	s.AppVersion, s.Logic = known.App.Version, int64(known.Logic)
	for _, m := range known.Members {
		if n.gossip.contact(m.ID).alive {
			s.NodesAlive++
		} else {
			s.NodesDead++
		}
	}
	for _, g := range n.groups() {
		if known.plan(g.id).Moving {
			s.GroupsMoving++
		}
		if l := g.local.Load(); l != nil {
			status := l.replica.Status()
			s.Replicas = append(s.Replicas, metrics.Replica{
				Shard: g.id, Leads: status.Leader == l.replica.ID(), HasLeader: status.Leader.Node != "",
				Applied: status.Applied, Lag: status.Lag, LogBytes: status.LogBytes, Waiting: status.WaitingBytes,
			})
		}
	}
	return s
}
