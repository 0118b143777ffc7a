package cluster

import (
	"context"
	"encoding/hex"
	"slices"
	"sync"
	"time"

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
	status := protocol.Cluster{ID: known.Cluster, Shards: make([]protocol.Shard, len(n.shards)), Directory: n.describe(ctx, n.directory)}
	for _, m := range known.Members {
		contact := n.gossip.contact(m.ID)
		node := protocol.Node{Name: m.Name, ID: m.ID, Zone: m.Zone, Peer: contact.peer, State: protocol.NodeDead}
		if contact.alive {
			node.State = protocol.NodeAlive
		}
		status.Nodes = append(status.Nodes, node)
	}
	var asking sync.WaitGroup
	for i, g := range n.shards {
		asking.Go(func() { status.Shards[i] = n.describe(ctx, g) })
	}
	asking.Wait()
	return render.Encode(status)
}

// Locate describes the shard that holds a space.
func (n *Node) Locate(ctx context.Context, space string) render.Answer {
	if _, problem := n.awaitServing(ctx); problem != nil {
		return render.Problem(problem)
	}
	return render.Encode(n.describe(ctx, n.shardOf(space)))
}

func (n *Node) describe(ctx context.Context, g *group) (description protocol.Shard) {
	if l := g.local.Load(); l != nil {
		return n.describeHere(g.id, l)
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
	return protocol.Shard{ID: id, Leader: n.name(status.Leader), Voters: n.names(status.Voters), Learners: n.names(status.Learners)}
}

func (n *Node) name(id shard.ID) string {
	if m := n.known.Load().member(id.Node); m != nil {
		return m.Name
	}
	return id.Node
}

func (n *Node) names(ids []shard.ID) (names []string) {
	for _, id := range ids {
		names = append(names, n.name(id))
	}
	slices.Sort(names)
	return names
}

// Verify has the replicas of a group sum their state at one log index. It takes
// as long as reading the group does, so only finding a leader has a deadline.
func (n *Node) Verify(ctx context.Context, id int) render.Answer {
	finding, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	if _, problem := n.awaitServing(finding); problem != nil {
		return render.Problem(problem)
	}
	t := trip{node: n, group: n.group(id), repeatable: true, until: finding}
	if t.group == nil {
		return render.Problem(protocol.Errorf(protocol.CodeNotFound, "there is no shard %d", id))
	}
	return t.finish(t.toLeader(ctx, &errand{Task: taskVerify, Group: id}))
}

func (n *Node) verifyHere(ctx context.Context, id int, l *local) (render.Answer, error) {
	index, sums, err := l.replica.Verify(ctx)
	if err != nil {
		return render.Answer{}, err
	}
	verification := protocol.Verification{Shard: id, Index: index}
	for _, sum := range sums {
		checksum := protocol.Checksum{Node: n.name(sum.Replica), Checksum: hex.EncodeToString(sum.Sum)}
		if sum.Err != nil {
			checksum.Error = sum.Err.Error()
		}
		verification.Replicas = append(verification.Replicas, checksum)
	}
	return render.Encode(verification), nil
}
