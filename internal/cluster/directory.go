package cluster

import (
	"context"
	"fmt"
	"slices"

	"github.com/synodsync/synod/internal/app"
	"github.com/synodsync/synod/internal/fsm"
	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/internal/shard"
	"github.com/synodsync/synod/internal/store"
	"github.com/synodsync/synod/internal/wait"
	"github.com/synodsync/synod/protocol"
)

func (d *directory) member(id string) *member {
	if i := slices.IndexFunc(d.Members, func(m member) bool { return m.ID == id }); i >= 0 {
		return &d.Members[i]
	}
	return nil
}

func (d *directory) checkLogic(supported byte) error {
	if supported < d.Logic {
		return fmt.Errorf("the cluster runs logic version %d, and this Synod supports %d: run a newer Synod", d.Logic, supported)
	}
	return nil
}

func (d *directory) nextReplica() uint32 {
	d.LastReplica++
	return d.LastReplica
}

func (d *directory) plan(group int) *plan {
	if group == directoryGroup {
		return &d.Own
	}
	return &d.Shards[group]
}

// replicas returns the voters and learners that a group should have.
func (d *directory) replicas(group int) (voters, learners []shard.ID) {
	for _, at := range d.plan(group).Voters {
		voters = append(voters, shard.ID{Node: at.Node, Number: at.Replica})
	}
	for _, m := range d.Members {
		if id := (shard.ID{Node: m.ID, Number: m.Replica}); group == directoryGroup && !slices.Contains(voters, id) {
			learners = append(learners, id)
		}
	}
	return voters, learners
}

// heldBy gives, for each shard, the number of the replica that a node should run, or 0.
func (d *directory) heldBy(node string) []uint32 {
	held := make([]uint32, len(d.Shards))
	for i := range d.Shards {
		held[i] = d.Shards[i].replicaOn(node)
	}
	return held
}

func (d *directory) names(nodes []string) (names []string) {
	for _, id := range nodes {
		if m := d.member(id); m != nil {
			id = m.Name
		}
		names = append(names, id)
	}
	return names
}

func (p *plan) replicaOn(node string) uint32 {
	for _, at := range slices.Concat(p.Voters, p.Retiring) {
		if at.Node == node {
			return at.Replica
		}
	}
	return 0
}

func (p *plan) nodes() (nodes []string) {
	for _, at := range p.Voters {
		nodes = append(nodes, at.Node)
	}
	return nodes
}

func (p *plan) span() store.Span { return store.ShardSpan(p.FirstSlot, p.LastSlot) }

// knowledge is one version of the directory, with its app compiled. Its
// directory is nil until the node has received one.
type knowledge struct {
	*directory
	rules *app.App
	// superseded is closed when the node knows a newer one.
	superseded chan struct{}
}

// registrar is the [fsm.Machine] of the directory.
type registrar struct {
	node    *Node
	applied *directory
	rules   *app.App
}

func (r *registrar) Load(view *store.View) (err error) {
	if stored := new(directory); view.Own(store.TagSettings, stored) {
		if r.rules, err = r.node.apps.Compile(&stored.App); err != nil {
			return fmt.Errorf("compile version %d of the app: %w", stored.App.Version, err)
		}
		r.applied = stored
		r.Committed()
	}
	return nil
}

func (r *registrar) Apply(batch *store.Batch, _ fsm.Stamp, command []byte) any {
	var change amendment
	if _, err := change.UnmarshalMsg(command); err != nil {
		return err
	}
	next, reply, problem := r.applied.amended(&change)
	if problem != nil {
		return render.Problem(problem)
	}
	rules, err := r.node.apps.Compile(&next.App)
	if err != nil {
		return err
	}
	batch.PutOwn(store.TagSettings, next)
	r.applied, r.rules = next, rules
	return render.Encode(reply)
}

func (r *registrar) Committed() {
	if before := r.node.known.Load(); before.directory != r.applied {
		r.node.known.Store(&knowledge{directory: r.applied, rules: r.rules, superseded: make(chan struct{})})
		close(before.superseded)
		r.node.watchers.AllChanged()
	}
}

// awaitKnowledge returns the node's directory once it passes a test.
func (n *Node) awaitKnowledge(ctx context.Context, enough func(*directory) bool) (*knowledge, error) {
	for {
		known := n.known.Load()
		if known.directory != nil && enough(known.directory) {
			return known, nil
		}
		select {
		case <-known.superseded:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// latestKnowledge returns a directory that has every amendment made before the
// call. With a problem, it returns the node's own copy.
func (n *Node) latestKnowledge(ctx context.Context) (*knowledge, *protocol.Problem) {
	for n.directory.local.Load().replica.Barrier(ctx) != nil {
		if !wait.For(ctx, retryDelay) {
			return n.known.Load(), protocol.Errorf(protocol.CodeUnavailable, "this node reached no majority of the directory's voters in time")
		}
	}
	return n.known.Load(), nil
}
