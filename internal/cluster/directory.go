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
	"github.com/synodsync/synod/protocol"
)

func (d *directory) member(id string) *member {
	if i := slices.IndexFunc(d.Members, func(m member) bool { return m.ID == id }); i >= 0 {
		return &d.Members[i]
	}
	return nil
}

func (d *directory) nextReplica() uint32 {
	d.LastReplica++
	return d.LastReplica
}

// replicas returns the voters and learners that a group should have.
func (d *directory) replicas(group int) (voters, learners []shard.ID) {
	if group != directoryGroup {
		for _, p := range d.Shards[group].Voters {
			voters = append(voters, shard.ID{Node: p.Node, Number: p.Replica})
		}
		return voters, nil
	}
	for _, m := range d.Members {
		if id := (shard.ID{Node: m.ID, Number: m.Replica}); m.Voter {
			voters = append(voters, id)
		} else {
			learners = append(learners, id)
		}
	}
	return voters, learners
}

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
	next, rules := *r.applied, r.rules
	var reply any
	switch {
	case change.Admit != nil:
		if next.member(change.Admit.ID) == nil {
			change.Admit.Replica = next.nextReplica()
			next.Members = append(slices.Clip(next.Members), *change.Admit)
		}
		reply = admission{Cluster: next.Cluster, Replica: next.member(change.Admit.ID).Replica}
	case slices.Equal(change.Deploy.Files, next.App.Files):
		return render.Encode(protocol.App{Version: next.App.Version})
	default:
		var err error
		if rules, err = r.node.apps.Compile(change.Deploy); err != nil {
			return err
		}
		next.App = fsm.Deployment{Version: next.App.Version + 1, Files: change.Deploy.Files}
		reply = protocol.App{Version: next.App.Version}
	}
	batch.PutOwn(store.TagSettings, &next)
	r.applied, r.rules = &next, rules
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

// amendDirectory commits an amendment. Each is safe to repeat.
func (n *Node) amendDirectory(ctx context.Context, change *amendment) render.Answer {
	payload, err := change.MarshalMsg(nil)
	if err != nil {
		return n.answerFor(err, false)
	}
	t := trip{node: n, group: n.directory, repeatable: true}
	return t.finish(t.toLeader(ctx, &errand{Task: taskPropose, Group: directoryGroup, Payload: payload}))
}
