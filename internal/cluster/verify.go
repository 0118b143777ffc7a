package cluster

import (
	"context"
	"encoding/hex"
	"math/rand/v2"
	"slices"

	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/internal/shard"
	"github.com/synodsync/synod/internal/wait"
	"github.com/synodsync/synod/protocol"
)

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

// keepVerifying compares the replicas of the groups that this node leads, about
// once in each interval, until it closes. Reading them also finds damaged files.
func (n *Node) keepVerifying() {
	for wait.For(n.ctx, n.config.VerifyEvery/2+rand.N(n.config.VerifyEvery)) {
		for _, g := range n.groups() {
			if l := n.leading(g); l != nil {
				// A round that fails is made up for by the next.
				_, _ = n.verifyHere(n.ctx, g.id, l)
			}
		}
	}
}

func (n *Node) verifyHere(ctx context.Context, id int, l *local) (render.Answer, error) {
	index, sums, err := l.replica.Verify(ctx)
	if err != nil {
		return render.Answer{}, err
	}
	n.mend(id, l, sums)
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

// isVetted reports whether a leader may go on towards these voters. Before it is
// copied to a new one, it is compared with the others: a wrong state with a second
// copy could outvote the right one.
func (n *Node) isVetted(g *group, l *local, wanted []shard.ID) bool {
	const fewestToOutvote = 3
	status, newest := l.replica.Status(), uint32(0)
	for _, id := range wanted {
		if !slices.Contains(status.Voters, id) && !slices.Contains(status.Learners, id) {
			newest = max(newest, id.Number)
		}
	}
	if g.id == directoryGroup || len(status.Voters) < fewestToOutvote || newest <= l.vetted.Load() {
		return true
	}
	if !l.vetting.Swap(true) {
		n.tasks.Go(func() {
			defer l.vetting.Store(false)
			if _, sums, err := l.replica.Verify(n.ctx); err == nil && !slices.Contains(n.mend(g.id, l, sums), l.replica.ID()) {
				l.vetted.Store(newest)
			}
		})
	}
	return false
}

// mend has the replicas that differ from a majority of the voters rebuilt, and returns them.
func (n *Node) mend(id int, l *local, sums []shard.Checksum) (odd []shard.ID) {
	voters := l.replica.Status().Voters
	sums = slices.DeleteFunc(slices.Clone(sums), func(c shard.Checksum) bool { return c.Err != nil })
	votes, agreed := map[string]int{}, ""
	for _, c := range sums {
		if slices.Contains(voters, c.Replica) {
			votes[string(c.Sum)]++
		}
		if 2*votes[string(c.Sum)] > len(voters) {
			agreed = string(c.Sum)
		}
	}
	if !slices.ContainsFunc(sums, func(c shard.Checksum) bool { return string(c.Sum) != string(sums[0].Sum) }) {
		return nil
	}
	n.metrics.Mismatches.Inc()
	if agreed == "" {
		n.config.Log.Error("replicas differ, and no majority says which is right", "shard", id)
		return nil
	}
	ctx, cancel := context.WithTimeout(n.ctx, Patience)
	defer cancel()
	for _, c := range sums {
		if string(c.Sum) == agreed {
			continue
		}
		odd = append(odd, c.Replica)
		n.config.Log.Error("a replica differs from the majority, and will be rebuilt", "shard", id, "node", n.name(c.Replica))
		if id == directoryGroup {
			// A node acts on its directory, so nothing that it holds can be trusted.
			_, _, _ = n.forward(ctx, c.Replica.Node, &errand{Task: taskCondemn}, nil)
		} else {
			n.amendDirectory(ctx, &amendment{Rebuild: &rebuild{Group: id, Replica: c.Replica.Number}})
		}
	}
	return odd
}
