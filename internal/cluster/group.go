package cluster

import (
	"errors"
	"slices"
	"sort"
	"sync/atomic"

	"github.com/synodsync/synod/internal/fsm"
	"github.com/synodsync/synod/internal/raftlog"
	"github.com/synodsync/synod/internal/shard"
	"github.com/synodsync/synod/internal/store"
	"github.com/synodsync/synod/protocol"
)

const directoryGroup = protocol.DirectoryID

const (
	// decodedShare is the part of the cache's size that hot rows get besides, decoded.
	decodedShare      = 4
	directoryLogBytes = 1 << 20
)

// group is a shard or the directory, as any node sees it.
type group struct {
	id       int
	lastSlot int
	// local is nil unless this node holds a replica.
	local atomic.Pointer[local]
	// hint is the node last said to lead, for a node that holds no replica.
	hint atomic.Pointer[string]
	// readers counts the watches on its spaces.
	readers atomic.Int64
}

// local is this node's replica of a group.
type local struct {
	replica *shard.Replica
	state   *fsm.FSM
	// spaces is nil for the directory.
	spaces *fsm.Spaces
}

func (n *Node) shardOf(space string) *group {
	slot := store.Slot(space)
	return n.shards[sort.Search(len(n.shards), func(i int) bool { return slot <= n.shards[i].lastSlot })]
}

// group returns nil if there is no such group.
func (n *Node) group(id int) *group {
	switch {
	case id == directoryGroup:
		return n.directory
	case id >= 0 && id < len(n.shards):
		return n.shards[id]
	}
	return nil
}

// mine returns this node's replica among ids.
func (n *Node) mine(ids []shard.ID) (shard.ID, bool) {
	if i := slices.IndexFunc(ids, func(id shard.ID) bool { return id.Node == n.id() }); i >= 0 {
		return ids[i], true
	}
	return shard.ID{}, false
}

// openState opens a group's state. d is needed only for a shard.
func (n *Node) openState(d *directory, id int) (l *local, err error) {
	l = new(local)
	config := fsm.Config{DB: n.storage.state, Span: store.DirectorySpan(), Machine: &registrar{node: n}, Log: n.config.Log, Fail: n.fail}
	if id != directoryGroup {
		l.spaces = fsm.NewSpaces(&n.apps, &n.watchers)
		config.Span, config.Machine = store.ShardSpan(d.Shards[id].FirstSlot, d.Shards[id].LastSlot), l.spaces
		config.CacheBytes = int(n.config.CacheBytes) / decodedShare / len(d.Shards)
	}
	l.state, err = fsm.New(config)
	return l, err
}

// foundGroups writes the first state of each group that this founder is in.
func (n *Node) foundGroups(genesis *directory) error {
	for id := directoryGroup; id < len(genesis.Shards); id++ {
		voters, learners := genesis.replicas(id)
		if _, held := n.mine(slices.Concat(voters, learners)); !held {
			continue
		}
		l, err := n.openState(genesis, id)
		if err != nil {
			return err
		}
		err = l.state.Found(shard.Members(voters, learners), func(batch *store.Batch) {
			if id == directoryGroup {
				batch.PutOwn(store.TagSettings, genesis)
			} else {
				batch.PutOwn(store.TagSettings, &fsm.Settings{Epoch: genesis.Epoch, SealKey: genesis.SealKey})
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// startGroups starts the directory and then, from this node's copy of it and
// with no need of its quorum, the shards.
func (n *Node) startGroups(founded bool) error {
	if err := n.startReplica(nil, n.directory, n.storage.identity().Replica); err != nil {
		return err
	}
	known, err := n.awaitKnowledge(n.ctx, func(*directory) bool { return true })
	if err != nil {
		return err
	}
	shards := make([]*group, len(known.Shards))
	for id, p := range known.Shards {
		shards[id] = &group{id: id, lastSlot: p.LastSlot}
	}
	n.shards = shards
	for _, g := range shards {
		voters, _ := known.replicas(g.id)
		if id, held := n.mine(voters); held {
			if err := n.startReplica(known.directory, g, id.Number); err != nil {
				return err
			}
		}
	}
	for _, g := range append([]*group{n.directory}, shards...) {
		// Nobody need wait for a timeout, and the first leaders are spread evenly.
		if voters, _ := known.replicas(g.id); voters[0].Node == n.id() && (founded || len(voters) == 1) {
			err = errors.Join(err, g.local.Load().replica.Campaign(n.ctx))
		}
	}
	return err
}

func (n *Node) startReplica(d *directory, g *group, number uint32) error {
	l, err := n.openState(d, g.id)
	if err != nil {
		return err
	}
	config := shard.Config{
		ID: shard.ID{Node: n.id(), Number: number}, FSM: l.state,
		KeepLogBytes: directoryLogBytes, Watched: func() bool { return true },
		Now: n.config.Now, Logger: n.config.Log.With("shard", g.id), Fail: n.fail,
	}
	var entries raftlog.Store = n.storage.bolt
	if g.id != directoryGroup {
		entries = n.storage.logs.Replica(number)
		config.KeepLogBytes = n.config.LogBytes / int64(len(d.Shards))
		config.Watched = func() bool { return g.readers.Load() > 0 }
	}
	if config.Log, err = raftlog.New(entries, n.storage.watchdog); err != nil {
		return err
	}
	if l.replica, err = n.host.Start(config); err != nil {
		return err
	}
	g.local.Store(l)
	return nil
}

func (n *Node) closeReplicas() {
	for _, g := range append([]*group{n.directory}, n.shards...) {
		if l := g.local.Load(); l != nil {
			l.replica.Close()
		}
	}
}

// leading returns this node's replica of a group if it is the leader, or nil.
func (n *Node) leading(g *group) *local {
	if l := g.local.Load(); l != nil && l.replica.Leader().Node == n.id() {
		return l
	}
	return nil
}
