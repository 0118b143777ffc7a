package cluster

import (
	"errors"
	"slices"

	"github.com/synodsync/synod/internal/fsm"
	"github.com/synodsync/synod/internal/raftlog"
	"github.com/synodsync/synod/internal/shard"
	"github.com/synodsync/synod/internal/store"
	"github.com/synodsync/synod/internal/wait"
)

const (
	// decodedShare is the part of the cache's size that hot rows get besides, decoded.
	decodedShare = 4
	// maxHoldBytes keeps short the pause in which a shard writes what it holds.
	maxHoldBytes      = 8 << 20
	directoryLogBytes = 1 << 20
)

// openState opens a group's state. d is needed only for a shard.
func (n *Node) openState(d *directory, id int, db *store.DB) (l *local, err error) {
	l = new(local)
	config := fsm.Config{DB: db, Span: store.DirectorySpan(), Machine: &registrar{node: n}, MaxLogic: n.config.Logic, Log: n.config.Log, Fail: n.fail}
	if id != directoryGroup {
		l.spaces = fsm.NewSpaces(&n.apps, &n.watchers)
		config.Span, config.Machine = d.Shards[id].span(), l.spaces
		config.CacheBytes = int(n.config.CacheBytes) / decodedShare / len(d.Shards)
		config.HoldBytes = min(int(n.config.CacheBytes)/len(d.Shards)*3/4, maxHoldBytes)
		if n.config.WrapMachine != nil {
			config.Machine = n.config.WrapMachine(l.spaces)
		}
	}
	l.state, err = fsm.New(config)
	return l, err
}

// foundGroups writes the first state of each group that this founder is in.
func (n *Node) foundGroups(genesis *directory) error {
	for id := directoryGroup; id < len(genesis.Shards); id++ {
		if id != directoryGroup && genesis.Shards[id].replicaOn(n.id()) == 0 {
			continue
		}
		l, err := n.openState(genesis, id, n.storage.state)
		if err != nil {
			return err
		}
		err = l.state.Found(shard.Members(genesis.replicas(id)), func(batch *store.Batch) {
			if id == directoryGroup {
				batch.PutOwn(store.TagSettings, genesis)
			} else {
				batch.PutOwn(store.TagSettings, &fsm.Settings{SealKey: genesis.SealKey, App: genesis.App})
			}
		})
		if err != nil {
			return err
		}
	}
	return n.storage.amend(func(self *identity) { self.Replica, self.Held = genesis.member(n.id()).Replica, genesis.heldBy(n.id()) })
}

// startGroups starts the directory and then, from this node's copy of it and
// with no need of its quorum, the shards.
func (n *Node) startGroups(founded bool) error {
	if err := n.startReplica(nil, n.directory, n.storage.identity().Replica); err != nil {
		return err
	}
	known, err := n.awaitDirectory()
	if err != nil {
		return err
	}
	for id, p := range known.Shards {
		n.shards = append(n.shards, &group{id: id, lastSlot: p.LastSlot})
	}
	if err := n.holdReplicas(known.directory); err != nil {
		return err
	}
	for _, g := range n.groups() {
		// Nobody need wait for a timeout, and the first leaders are spread evenly.
		if voters, _ := known.replicas(g.id); voters[0].Node == n.id() && (founded || len(voters) == 1) {
			err = errors.Join(err, g.local.Load().replica.Campaign(n.ctx))
		}
	}
	return err
}

// followDirectory keeps this node's replicas as the directory says, until it closes.
func (n *Node) followDirectory() error {
	for known := n.known.Load(); wait.Unless(n.ctx, wait.Tick(upkeepInterval), known.superseded); {
		known = n.known.Load()
		if err := n.holdReplicas(known.directory); err != nil {
			return err
		}
	}
	return nil
}

// holdReplicas starts the replicas that the directory gives this node, and
// deletes those that it has taken away.
func (n *Node) holdReplicas(d *directory) error {
	if err := d.checkLogic(n.config.Logic); err != nil {
		return err
	}
	if err := n.replaceHeld(d); err != nil {
		return err
	}
	self := n.storage.identity()
	for _, g := range n.groups() {
		number := self.Replica
		if g.id != directoryGroup {
			number = self.Held[g.id]
		}
		if l := g.local.Load(); number != 0 && (l == nil || l.replica.ID().Number != number) {
			// A node that is admitted anew keeps its copy of the directory, under its new number.
			if l != nil {
				l.replica.Close()
			}
			if err := n.startReplica(d, g, number); err != nil {
				return err
			}
		}
		l := g.local.Load()
		// A replica on a full disk stops hearing of commits.
		rooted := l != nil && !n.room.full.Load() && l.replica.Votes() && slices.Contains(d.plan(g.id).Voters, replicaAt{Node: n.id(), Replica: number})
		if g.rooted.Swap(rooted) != rooted {
			n.watchers.rehome(g)
		}
	}
	return nil
}

// replaceHeld deletes the data of replicas that are no longer wanted, and only
// then records the wanted ones. A crash within it leaves it to be done again.
func (n *Node) replaceHeld(d *directory) error {
	held, wanted := n.storage.identity().Held, d.heldBy(n.id())
	if slices.Equal(held, wanted) {
		return nil
	}
	// If the directory went back after a power loss, a deleted replica would start
	// again empty, having forgotten its votes.
	if err := n.storage.state.Sync(); err != nil {
		return err
	}
	for id, number := range held {
		if number == 0 || number == wanted[id] {
			continue
		}
		g := n.shards[id]
		if g.rooted.Swap(false) {
			n.watchers.rehome(g)
		}
		if l := g.local.Swap(nil); l != nil {
			l.replica.Close()
		}
		if err := errors.Join(n.storage.state.Wipe(d.Shards[id].span()), n.storage.logs.Drop(number)); err != nil {
			return err
		}
	}
	return n.storage.amend(func(self *identity) { self.Held = wanted })
}

func (n *Node) startReplica(d *directory, g *group, number uint32) error {
	l, err := n.openState(d, g.id, n.storage.state)
	if err != nil {
		return err
	}
	config := shard.Config{
		ID: shard.ID{Node: n.id(), Number: number}, FSM: l.state, KeepLogBytes: directoryLogBytes, ElectionTimeout: n.config.ElectionTimeout,
		Condition: func() shard.Condition { return n.condition(g) },
		Logic:     func() byte { return n.known.Load().Logic },
		Led:       n.metrics.Elections.Inc, Installed: n.metrics.Installs.Inc,
		Now: n.config.Now, Logger: n.config.Log.With("shard", g.id), Fail: n.fail,
	}
	var entries raftlog.Store = n.storage.bolt
	if g.id != directoryGroup {
		entries, config.KeepLogBytes = n.storage.logs.Replica(number), n.config.LogBytes/int64(len(d.Shards))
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
	for _, g := range n.groups() {
		if l := g.local.Load(); l != nil {
			l.replica.Close()
		}
	}
}
