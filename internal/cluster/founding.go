package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/synodsync/synod/internal/peer"
	"github.com/synodsync/synod/internal/wait"
)

const (
	foundingInterval = 50 * time.Millisecond
	// A wait is explained in the log once it has lasted this long.
	quietWait = 2 * time.Second
)

// waiting says why a node cannot enter its cluster yet. It is not a failure.
type waiting string

// enterCluster returns once the node belongs to a cluster and may start Raft. It
// reports whether the node's groups have just been founded.
func (n *Node) enterCluster() (founded bool, err error) {
	if n.storage.identity().Replica != 0 {
		return false, nil
	}
	select {
	case <-n.gossip.tried:
	case <-n.ctx.Done():
	}
	if len(n.config.Founders) == 1 {
		// If it has been wiped, no other founder will say so. But its old peers keep calling.
		wait.For(n.ctx, 2*n.config.ElectionTimeout)
	}
	var explained waiting
	began := time.Now()
	for round := 0; n.storage.identity().Replica == 0; round++ {
		if round > 0 && !wait.For(n.ctx, foundingInterval) || n.ctx.Err() != nil {
			return false, n.ctx.Err()
		}
		why, err := n.advance()
		if err != nil {
			return false, err
		}
		if time.Since(began) >= quietWait && why != "" && why != explained {
			explained = why
			n.config.Log.Warn("waiting", "for", string(why))
		}
	}
	// It only spreads the news sooner; NodeMeta is read again at every exchange.
	go func() { _ = n.gossip.list.UpdateNode(leavePatience) }()
	return n.storage.identity().Genesis != nil, nil
}

// advance takes the next step into a cluster, if one can be taken.
func (n *Node) advance() (waiting, error) {
	others, why := n.askOthers()
	if self := n.storage.identity(); self.Genesis != nil {
		return n.startFromGenesis(self.Genesis, others)
	}
	for _, other := range others {
		if other.Genesis != nil && other.Genesis.member(n.id()) != nil {
			return "", n.adopt(other.Genesis)
		}
	}
	if i := slices.IndexFunc(others, func(s standing) bool { return s.Started }); i >= 0 {
		return n.join(others[i].Member.ID)
	}
	if why != "" {
		return why, nil
	}
	return n.found(others)
}

// askOthers asks each node itself, since gossip may be out of date.
func (n *Node) askOthers() (others []standing, why waiting) {
	ctx, cancel := context.WithTimeout(n.ctx, 5*time.Second)
	defer cancel()
	for _, other := range n.gossip.others() {
		var s standing
		reply, err := n.network.Call(ctx, other.ID, peer.LaneRequests, peer.MethodFounding, nil, nil)
		if err == nil {
			_, err = s.UnmarshalMsg(reply)
		}
		if err != nil {
			why = waiting(fmt.Sprintf("node %s to answer on its peer address %s: %v", other.Name, other.peer, err))
			continue
		}
		others = append(others, s)
	}
	return others, why
}

func (n *Node) onFounding(context.Context, []byte) ([]byte, error) {
	self := n.storage.identity()
	s := standing{Member: n.asMember(), Founders: n.config.Founders, Cluster: self.Cluster, Genesis: self.Genesis, Started: self.Replica != 0}
	return s.MarshalMsg(nil)
}

func (n *Node) asMember() member {
	return member{ID: n.id(), Name: n.config.Name, Zone: n.config.Zone, Logic: n.config.Logic, Boots: n.storage.identity().Boots}
}

// found writes the genesis record, if this is the first founder, all the others
// are present and empty, and no node in reach belongs to a cluster.
func (n *Node) found(others []standing) (waiting, error) {
	names := n.config.Founders
	if !slices.Contains(names, n.config.Name) {
		if len(n.config.Join) == 0 {
			return waiting("a cluster to call, since " + n.config.Name + " is not among the founders and has nowhere to join"), nil
		}
		return waiting("a running cluster at " + strings.Join(n.config.Join, ",") + ", which must be gossip addresses"), nil
	}
	if len(names) == 1 && n.network.MistakenWithin(Patience) {
		return "the cluster that is calling the node that was at this address", nil
	}
	present := map[string]member{n.config.Name: n.asMember()}
	for _, other := range others {
		name := other.Member.Name
		switch _, twice := present[name]; {
		case other.Cluster != "":
			return waiting("node " + name + ", which is founding a cluster without this node, to start it"), nil
		case !slices.Contains(names, name):
			continue
		case twice:
			return waiting("one of the two nodes named " + name + " to stop"), nil
		case !slices.Equal(other.Founders, names):
			return waiting("node " + name + " to name the same founders; it names " + strings.Join(other.Founders, ",")), nil
		}
		present[name] = other.Member
	}
	var founders []member
	for _, name := range names {
		founder, ok := present[name]
		if !ok {
			return waiting("founder " + name + " to appear"), nil
		}
		founders = append(founders, founder)
	}
	if names[0] != n.config.Name {
		return waiting("founder " + names[0] + " to found the cluster"), nil
	}
	return "", n.adopt(newGenesis(founders, &n.config))
}

func (n *Node) adopt(genesis *directory) error {
	return n.storage.amend(func(self *identity) { self.Cluster, self.Genesis = genesis.Cluster, genesis })
}

// startFromGenesis founds the node's replicas once every founder has stored the
// same record. A crash within it leaves it to be done again.
func (n *Node) startFromGenesis(genesis *directory, others []standing) (waiting, error) {
	others = slices.DeleteFunc(others, func(s standing) bool { return s.Cluster != genesis.Cluster })
	if !slices.ContainsFunc(others, func(s standing) bool { return s.Started }) {
		for _, founder := range genesis.Members {
			if founder.ID != n.id() && !slices.ContainsFunc(others, func(s standing) bool { return s.Member.ID == founder.ID }) {
				return waiting("founder " + founder.Name + " to store the genesis record; if it has been wiped since, wipe every founder"), nil
			}
		}
	}
	if err := n.foundGroups(genesis); err != nil {
		return "", err
	}
	n.config.Log.Info("founded the cluster", "cluster", genesis.Cluster, "shards", len(genesis.Shards))
	return "", nil
}
