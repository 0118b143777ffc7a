package nemesis

import (
	"context"
	"net/http"
	"time"

	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/wait"
	"github.com/synodsync/synod/protocol"
)

const (
	// copies is how many nodes must stay in service for each shard to have its replicas.
	copies = 3
	// removalPatience is how long a fault waits for the cluster to let go of a node.
	// Gossip alone takes several seconds to give one up.
	removalPatience = 15 * time.Second
)

// join brings in a spare. It may have the disk with which it once left.
func (e *episode) join() {
	for _, i := range e.random.Perm(len(e.nodes)) {
		if !e.nodes[i].inService.Swap(true) {
			e.begin("%s", names(i))
			e.claim(i)()
			wait.For(e.ctx, min(e.length, longest))
			return
		}
	}
}

// leaver picks a node that the cluster can do without. If there is none, it brings
// in a spare, so that there will be.
func (e *episode) leaver() (victim, witness int, ok bool) {
	lineup := e.lineup(e.oneIn(2))
	if len(lineup) <= copies {
		e.record.Name = "join"
		e.join()
		return 0, 0, false
	}
	return lineup[0], lineup[1], true
}

func (e *episode) drain() {
	victim, witness, ok := e.leaver()
	if !ok {
		return
	}
	ctx, cancel := context.WithTimeout(e.ctx, time.Second)
	defer cancel()
	request := testcluster.Request{Method: http.MethodPost, Path: "/v1/cluster/nodes/" + testcluster.Name(victim) + "/drain"}
	e.begin("%s", names(victim))
	if _, err := testcluster.Call[protocol.Node](ctx, e.Cluster.Admin(), witness, request); err != nil {
		e.record.Detail += ": " + err.Error()
	} else if e.awaitRemoval(e.ctx, victim, witness) {
		e.retire(victim)
	}
}

// die keeps a node down until its replicas have gone to others, even if the run
// would end sooner.
func (e *episode) die() {
	victim, witness, ok := e.leaver()
	if !ok {
		return
	}
	e.begin("%s", names(victim))
	e.retire(victim)
	if !e.awaitRemoval(context.WithoutCancel(e.ctx), victim, witness) || e.oneIn(2) {
		e.nodes[victim].inService.Store(true)
	}
}

func (e *episode) retire(victim int) {
	defer e.claim(victim)()
	e.nodes[victim].inService.Store(false)
	e.down(e.Cluster.Kill(victim), victim)
}

func (e *episode) awaitRemoval(ctx context.Context, victim, witness int) bool {
	ctx, cancel := context.WithTimeout(ctx, removalPatience)
	defer cancel()
	for wait.For(ctx, restartDelay) {
		if status, ok := e.latestStatus(witness); ok && member(status, victim) == nil {
			return true
		}
	}
	return false
}
