package cluster

import (
	"context"
	"slices"

	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/protocol"
)

// amendDirectory commits an amendment. Each is safe to repeat.
func (n *Node) amendDirectory(ctx context.Context, change *amendment) render.Answer {
	payload, err := change.MarshalMsg(nil)
	if err != nil {
		return n.answerFor(err, false)
	}
	t := trip{node: n, group: n.directory, repeatable: true}
	return t.finish(t.toLeader(ctx, &errand{Task: taskPropose, Group: directoryGroup, Payload: payload, Urgent: true}))
}

// amended returns the directory after an amendment, and the answer to it. An
// amendment that has been overtaken by another changes nothing.
func (d *directory) amended(change *amendment) (next *directory, reply any, problem *protocol.Problem) {
	next = d.clone()
	switch {
	case change.Admit != nil:
		reply, problem = next.admit(change.Admit)
	case change.Drain != nil:
		reply, problem = next.drain(change.Drain)
	case change.Remove != nil:
		next.remove(change.Remove)
	case change.Move != nil:
		next.move(change.Move)
	case change.Settle != nil:
		next.settle(change.Settle)
	case change.Rebuild != nil:
		next.rebuild(change.Rebuild)
	case change.Deploy != nil:
		problem = next.deploy(change.Deploy)
		reply = protocol.App{Version: next.App.Version}
	case change.Restore != nil:
		reply, problem = next.restore(change.Restore)
	}
	next.raiseLogic()
	return next, reply, problem
}

func (d *directory) clone() *directory {
	next := *d
	next.Members, next.Drained, next.Shards = slices.Clone(d.Members), slices.Clone(d.Drained), slices.Clone(d.Shards)
	return &next
}

// raiseLogic moves to the latest rules that every member supports.
func (d *directory) raiseLogic() {
	least := d.Members[0].Logic
	for _, m := range d.Members {
		least = min(least, m.Logic)
	}
	d.Logic = max(d.Logic, least)
}

// move gives a group new voters. Those it had go on running until it has settled.
func (d *directory) move(m *move) {
	p := d.plan(m.Group)
	if p.Generation != m.Generation || slices.ContainsFunc(m.Voters, func(id string) bool { return d.member(id) == nil }) {
		return
	}
	before, running := p.Voters, slices.Concat(p.Voters, p.Retiring)
	p.Voters = nil
	for _, node := range m.Voters {
		p.Voters = append(p.Voters, d.place(m.Group, node, running))
	}
	p.Retiring = slices.DeleteFunc(running, func(r replicaAt) bool { return slices.Contains(p.Voters, r) })
	p.Moving = p.Moving || slices.ContainsFunc(p.Voters, func(r replicaAt) bool { return !slices.Contains(before, r) })
	p.Generation++
}

// place returns a node's replica of a group, which is a new one if none is running.
func (d *directory) place(group int, node string, running []replicaAt) replicaAt {
	if group == directoryGroup {
		return replicaAt{Node: node, Replica: d.member(node).Replica}
	}
	if i := slices.IndexFunc(running, func(r replicaAt) bool { return r.Node == node }); i >= 0 {
		return running[i]
	}
	return replicaAt{Node: node, Replica: d.nextReplica()}
}

func (d *directory) settle(m *move) {
	if p := d.plan(m.Group); p.Generation == m.Generation {
		p.Moving, p.Retiring = false, nil
	}
}

// rebuild replaces a replica by an empty one on the same node. The old one is not
// left to retire: nothing more may be read from it.
func (d *directory) rebuild(r *rebuild) {
	p := d.plan(r.Group)
	odd := func(at replicaAt) bool { return at.Replica == r.Replica }
	p.Retiring = slices.DeleteFunc(slices.Clone(p.Retiring), odd)
	i := slices.IndexFunc(p.Voters, odd)
	if i < 0 {
		return
	}
	p.Voters = slices.Clone(p.Voters)
	p.Voters[i].Replica = d.nextReplica()
	p.Moving = true
	p.Generation++
}
