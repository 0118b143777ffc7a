package cluster

import (
	"sort"
	"sync/atomic"

	"github.com/synodsync/synod/internal/fsm"
	"github.com/synodsync/synod/internal/shard"
	"github.com/synodsync/synod/internal/store"
	"github.com/synodsync/synod/protocol"
)

const directoryGroup = protocol.DirectoryID

// group is a shard or the directory, as any node sees it.
type group struct {
	id       int
	lastSlot int
	// local is nil unless this node holds a replica.
	local atomic.Pointer[local]
	// rooted says that the replica votes and is staying, so it can be relied on to
	// hear of each leader and each commit.
	rooted atomic.Bool
	// hint is the node last said to lead, for a node that is not rooted.
	hint atomic.Pointer[string]
	// readers counts the watches on its spaces.
	readers atomic.Int64
	// shedding is nil until its leader has been too busy for a write.
	shedding atomic.Pointer[shedding]
}

// local is this node's replica of a group.
type local struct {
	replica *shard.Replica
	state   *fsm.FSM
	// spaces is nil for the directory.
	spaces *fsm.Spaces
	// vetted is the newest replica that this one has been found fit to be copied to.
	vetted  atomic.Uint32
	vetting atomic.Bool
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

// groups returns the directory and the shards.
func (n *Node) groups() []*group { return append([]*group{n.directory}, n.shards...) }

// leading returns this node's replica of a group if it is the leader, or nil.
func (n *Node) leading(g *group) *local {
	if l := g.local.Load(); l != nil && l.replica.Leader().Node == n.id() {
		return l
	}
	return nil
}
