package cluster

import (
	"context"
	"slices"

	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/protocol"
)

// maxDrained bounds the drained nodes that the directory remembers to keep out.
const maxDrained = 256

// Drain starts moving everything off a node, which is then removed.
func (n *Node) Drain(ctx context.Context, name string) render.Answer {
	known, problem := n.awaitServing(ctx)
	if problem != nil {
		return render.Problem(problem)
	}
	request := &drain{Name: name}
	for _, m := range known.Members {
		if !n.gossip.contact(m.ID).alive {
			request.Dead = append(request.Dead, m.ID)
		}
	}
	return n.amendDirectory(ctx, &amendment{Drain: request})
}

func (d *directory) drain(request *drain) (protocol.Node, *protocol.Problem) {
	i := slices.IndexFunc(d.Members, func(m member) bool { return m.Name == request.Name })
	if i < 0 {
		return protocol.Node{}, protocol.Errorf(protocol.CodeNotFound, "the cluster has no node named %q", request.Name)
	}
	remaining := 0
	for _, m := range d.Members {
		if m.Name != request.Name && !m.Draining && !m.Lost && !slices.Contains(request.Dead, m.ID) {
			remaining++
		}
	}
	if remaining < d.Copies && !d.Members[i].Draining {
		return protocol.Node{}, protocol.Errorf(protocol.CodeTooFewNodes,
			"without %s, %d live nodes would remain for %d copies of each shard: add a node first", request.Name, remaining, d.Copies)
	}
	d.Members[i].Draining = true
	return d.Members[i].describe(contact{}), nil
}

// remove drops a member that no group needs any more.
func (d *directory) remove(leaver *member) {
	m := d.member(leaver.ID)
	if m == nil || d.needs(m.ID) {
		return
	}
	if m.Draining {
		d.Drained = slices.DeleteFunc(d.Drained, func(earlier member) bool { return earlier.ID == m.ID })
		d.Drained = append(d.Drained[max(0, len(d.Drained)+1-maxDrained):], *m)
	}
	d.Members = slices.DeleteFunc(d.Members, func(m member) bool { return m.ID == leaver.ID })
}

// needs reports whether a node has a voter, present or past, in any group.
func (d *directory) needs(node string) bool {
	return slices.ContainsFunc(append([]plan{d.Own}, d.Shards...), func(p plan) bool { return p.replicaOn(node) != 0 })
}
