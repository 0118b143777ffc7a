package nemesis

import (
	"context"
	"slices"
	"time"

	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/protocol"
)

// glance is how long the nemesis waits for a node, which may be down or cut off.
const glance = 300 * time.Millisecond

// share is a part of the nodes.
type share int

const (
	one share = iota
	most
	all
)

func (e *episode) anyShare() share { return []share{one, one, most, all}[e.random.IntN(4)] }

// victims picks a share of the nodes, more often than not with a leader among them.
func (e *episode) victims(s share) []int {
	lineup := e.lineup(!e.oneIn(3))
	return lineup[:[...]int{one: 1, most: len(lineup)/2 + 1, all: len(lineup)}[s]]
}

// lineup shuffles the nodes in service. If asked, and if it can find one, it puts
// the leader of some group first.
func (e *episode) lineup(leaderFirst bool) []int {
	// The draws must not depend on the cluster, or the seed would not repeat them.
	order, group := e.random.Perm(len(e.nodes)), e.random.Uint32()
	lineup := slices.DeleteFunc(order, func(i int) bool { return !e.nodes[i].inService.Load() })
	if !leaderFirst {
		return lineup
	}
	if status, ok := e.status(lineup[0]); ok {
		groups := slices.Concat(status.Shards, status.Shards, []protocol.Shard{status.Directory})
		if i := slices.Index(lineup, testcluster.Number(groups[group%uint32(len(groups))].Leader)); i > 0 {
			lineup[0], lineup[i] = lineup[i], lineup[0]
		}
	}
	return lineup
}

func (e *episode) status(node int) (protocol.Cluster, bool) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(e.ctx), glance)
	defer cancel()
	status, err := e.Cluster.Admin().Status(ctx, node)
	return status, err == nil
}

// latestStatus lists the members as the directory has them now.
func (e *episode) latestStatus(node int) (protocol.Cluster, bool) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(e.ctx), glance)
	defer cancel()
	// Reading the app brings the node's copy of the directory up to date.
	if _, err := testcluster.Call[protocol.App](ctx, e.Cluster.Admin(), node, testcluster.Request{Path: "/v1/app"}); err != nil {
		return protocol.Cluster{}, false
	}
	return e.status(node)
}

// member returns the member with a node's name, or nil.
func member(status protocol.Cluster, node int) *protocol.Node {
	if i := slices.IndexFunc(status.Nodes, func(m protocol.Node) bool { return m.Name == testcluster.Name(node) }); i >= 0 {
		return &status.Nodes[i]
	}
	return nil
}
