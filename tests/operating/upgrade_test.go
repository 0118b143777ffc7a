package operating

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/synodsync/synod/internal/cluster"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

func TestTheLogicVersionRisesOnlyWhenEveryNodeSupportsIt(t *testing.T) {
	t.Parallel()
	var upgraded [4]atomic.Bool
	c := testcluster.Start(t, testcluster.Options{Configure: func(node int, config *cluster.Config) {
		if config.Logic = 1; upgraded[node].Load() {
			config.Logic = 2
		}
	}})
	load := patientLoad(t, c.Client, 0, 1, 2)
	// restart returns the cluster's version, once it knows what the node supports.
	restart := func(node, logic int) int {
		t.Helper()
		expect.Must(t, c.Node(node).Stop())
		upgraded[node].Store(logic == 2)
		start(t, c, node)
		load.awaitRound()
		return awaitLayout(t, c.Client, []int{node, (node + 1) % 3, (node + 2) % 3}, func(status protocol.Cluster) error {
			if status.Nodes[node].Logic != logic {
				return fmt.Errorf("%s has yet to say what it supports", testcluster.Name(node))
			}
			return nil
		}).Logic
	}
	same(t, "with one node upgraded", 1, restart(0, 2))
	same(t, "with two", 1, restart(1, 2))
	same(t, "with one rolled back", 1, restart(0, 1))
	same(t, "with all but that one", 1, restart(2, 2))
	same(t, "with all", 2, restart(0, 2))

	// From now on an older node can neither return nor join.
	expect.Must(t, c.Node(2).Stop())
	upgraded[2].Store(false)
	newcomer, err := c.Add()
	expect.Must(t, err)
	for _, old := range []*testcluster.Node{c.Node(2), newcomer} {
		expect.Contains(t, must.AwaitFailure(t, old, old.Start()).Error(), "run a newer Synod")
	}
	same(t, "with it upgraded again", 2, restart(2, 2))
	load.finish(2)
}
