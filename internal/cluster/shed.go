package cluster

import (
	"errors"
	"time"

	"github.com/synodsync/synod/internal/shard"
	"github.com/synodsync/synod/protocol"
)

// shedTime is a small part of the work that waits in a full queue, so the leader
// does not run dry meanwhile.
const shedTime = 250 * time.Millisecond

// shedding is a leader's recent word that its queue is full. Parsing and
// forwarding writes only to have them refused would take the time that the
// accepted ones need.
type shedding struct {
	until time.Time
	// space is set if only that space's part of the queue is full.
	space string
}

func (g *group) noteRefusal(space string, err error) {
	switch {
	case errors.Is(err, shard.ErrShareFull):
		g.shedding.Store(&shedding{until: time.Now().Add(shedTime), space: space})
	case errors.Is(err, shard.ErrOverloaded):
		g.shedding.Store(&shedding{until: time.Now().Add(shedTime)})
	}
}

// Shed refuses a write to the grant's space, unseen, if it would be refused anyway.
func (n *Node) Shed(g *Grant) *protocol.Problem {
	s := n.shardOf(g.Space).shedding.Load()
	if s == nil || s.space != "" && s.space != g.Space || time.Now().After(s.until) {
		return nil
	}
	return n.problemFor(shard.ErrOverloaded, false)
}
