package operating

import (
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/synodsync/synod/internal/cluster"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
)

func TestADeadNodeIsReplacedAndItsReturnDoesNoHarm(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Nodes: 4, Shards: 3, Configure: func(_ int, config *cluster.Config) { config.DeadAfter = time.Second }})
	load := patientLoad(t, c.Client, 1, 2, 3)
	load.awaitRound()
	if voters := awaitSettled(t, c.Client, 1, 0, 2, 3).Directory.Voters; !slices.Contains(voters, "n1") {
		t.Fatalf("the directory's voters are %v", voters)
	}
	expect.Must(t, c.Node(0).PowerOff())
	awaitEven(t, c.Client, 1, 2, 3)
	load.awaitRound()

	// Its disk says that it votes everywhere, and has none of the latest writes.
	expect.Must(t, c.Node(0).Start())
	load.route(c.Client, 0, 1, 2, 3)
	awaitEven(t, c.Client, 1, 0, 2, 3)
	load.finish(0)
}

func TestAWipedNodeReturnsUnderItsOldName(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{})
	want := fill(t, c.Client, 0, "a", 32)
	// In the end no byte is on a disk that it was first written to.
	for node := range 3 {
		others := []int{(node + 1) % 3, (node + 2) % 3}
		before := awaitSettled(t, c.Client, append(others, node)...)
		expect.Must(t, c.Node(node).Wipe())
		start(t, c, node)
		if after := awaitSettled(t, c.Client, node, others[0], others[1]); after.ID != before.ID || nodeID(after, node) == nodeID(before, node) {
			t.Fatalf("the cluster was %+v, and is %+v", before, after)
		}
	}
	intact(t, c.Client, 0, want)
}

func TestAClusterOfOneGrowsThoughItsFirstNewcomerIsLost(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Nodes: 1, Shards: 1})
	want := fill(t, c.Client, 0, "a", 32)
	second, err := c.Add()
	expect.Must(t, err)
	// With no snapshot, it stays a learner.
	second.Disk.NoSnapshots.Store(true)
	expect.Must(t, second.Start())
	must.AwaitLog(t, &c.Node(0).Log, "msg=moving shard=0", 1)

	expect.Must(t, second.Wipe())
	second.Disk.NoSnapshots.Store(false)
	expect.Must(t, errors.Join(second.Start(), c.AwaitReady(t.Context())))
	addNode(t, c)
	awaitSettled(t, c.Client, 0, 1, 2)
	intact(t, c.Client, 2, want)
}

func TestANewcomerThatWasRemovedBeforeItGotTheDirectoryJoinsAgain(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Shards: 1, Configure: func(_ int, config *cluster.Config) { config.DeadAfter = time.Second }})
	newcomer, err := c.Add()
	expect.Must(t, err)
	// With no room for a snapshot, it is admitted and gets nothing.
	newcomer.Disk.SetFree(testcluster.Short)
	expect.Must(t, newcomer.Start())
	must.AwaitLog(t, &newcomer.Log, "joined the cluster", 1)
	expect.Must(t, newcomer.Stop())
	awaitSettled(t, c.Client, 0, 1, 2)

	newcomer.Disk.SetFree(testcluster.Roomy)
	expect.Must(t, newcomer.Start())
	expect.Must(t, c.AwaitReady(t.Context()))
	awaitSettled(t, c.Client, 0, 1, 2, 3)
}

func TestAWipedNodeThatFoundedAloneRejoinsTheClusterThatGrewFromIt(t *testing.T) {
	t.Parallel()
	var wiped atomic.Bool
	c := testcluster.Start(t, testcluster.Options{Nodes: 1, Shards: 1, Configure: func(node int, config *cluster.Config) {
		if node == 0 {
			config.Join, config.Founders = nil, nil
		}
		// It listens for two timeouts, which must be enough on a busy machine.
		if wiped.Load() {
			config.ElectionTimeout = calmTimeout
		}
	}})
	want := fill(t, c.Client, 0, "a", 32)
	addNode(t, c)
	addNode(t, c)
	before := awaitSettled(t, c.Client, 0, 1, 2)
	wiped.Store(true)
	expect.Must(t, c.Node(0).Wipe())
	start(t, c, 0)
	expect.Equal(t, "the cluster's id", awaitSettled(t, c.Client, 0, 1, 2).ID, before.ID)
	intact(t, c.Client, 0, want)
}
