package tests

import (
	"testing"

	"github.com/synodsync/synod/internal/cluster"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
)

// kill -9 leaves the page cache, so only this shows that acknowledged writes were synced.
func TestPowerLossOnAllNodesLosesNothing(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Configure: func(_ int, config *cluster.Config) { config.LogBytes = 8 << 10 }})
	load := startLoad(t, c.Client, "a", "b", "c", "d")
	for _, keptPercent := range []int{0, 50, 0} {
		load.awaitProgress(t)
		for _, node := range c.Nodes() {
			expect.Must(t, node.CrashKeeping(keptPercent, uint64(node.Index)))
		}
		expect.Must(t, c.StartAll())
	}
	load.awaitProgress(t)
	load.wantExactlyOnce(t)
}

func TestWritesResumeElsewhereWhenTheLeadersDiskHangs(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Shards: 1})
	leader := c.Node(must.Leader(t, c.Client, "s"))
	other := (leader.Index + 1) % 3

	leader.Disk.Stall()
	apply(t, c.Client, other, "s", newNote("n", "meanwhile"))
	leader.Disk.Mend()
	// If that took very long, the node has given its disk up and ended.
	expect.Must(t, leader.Start())
	wantTitle(t, c.Client, leader.Index, "s", "n", "meanwhile")
	expect.Must(t, c.Verify(t.Context(), other))
}

func TestAFailingDiskEndsItsNodeAndNoRequest(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Shards: 1})
	leader := c.Node(must.Leader(t, c.Client, "s"))
	other := (leader.Index + 1) % 3

	leader.Disk.Fail()
	apply(t, c.Client, other, "s", newNote("n", "meanwhile"))
	expect.Contains(t, must.AwaitFailure(t, leader, nil).Error(), testcluster.ErrDisk.Error())

	leader.Disk.Mend()
	expect.Must(t, leader.PowerOff(), leader.Start())
	wantTitle(t, c.Client, leader.Index, "s", "n", "meanwhile")
	expect.Must(t, c.Verify(t.Context(), other))
}

func TestADataFolderThatLostAPartIsRefused(t *testing.T) {
	t.Parallel()
	for _, lost := range [][]string{{"log"}, {"state"}, {"directory.db"}, {"log", "state"}, {"log", "directory.db"}, {"state", "directory.db"}} {
		c := testcluster.Start(t, testcluster.Options{Nodes: 1})
		node := c.Node(0)
		apply(t, c.Client, 0, "s", newNote("n", "kept"))
		expect.Must(t, node.Stop())
		for _, part := range lost {
			expect.Must(t, node.Disk.Remove(part))
		}
		// A refusal must not make the folder look whole to the next start.
		for range 2 {
			err := node.Start()
			if err == nil {
				t.Fatalf("the node started without %v", lost)
			}
			expect.Contains(t, err.Error(), "has lost one of")
		}
	}
}
