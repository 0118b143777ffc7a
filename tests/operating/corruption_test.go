package operating

import (
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/synodsync/synod/internal/cluster"
	"github.com/synodsync/synod/internal/disk"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/store"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

func awaitCondemned(t *testing.T, node *testcluster.Node, failure error) {
	t.Helper()
	if failure = must.AwaitFailure(t, node, failure); !errors.Is(failure, cluster.ErrCondemned) {
		t.Fatalf("the node ended with %v", failure)
	}
}

func TestACorruptFileIsDetectedAndItsNodeRebuilt(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func(t *testing.T, c *testcluster.Cluster, dataDir string){
		"table": func(t *testing.T, c *testcluster.Cluster, _ string) { corruptATable(t, c, 0) },
		"log": func(t *testing.T, c *testcluster.Cluster, _ string) {
			expect.Must(t, errors.Join(c.Node(0).Stop(), c.Node(0).Disk.Corrupt("log/*.log", 30)))
		},
		"directory": func(t *testing.T, c *testcluster.Cluster, dataDir string) {
			expect.Must(t, c.Node(0).Stop())
			// Most of the file is unused, so all but its first two pages are spoilt.
			path := filepath.Join(dataDir, "directory.db")
			data, err := os.ReadFile(path)
			expect.Must(t, err)
			rand.Read(data[2*os.Getpagesize():])
			expect.Must(t, os.WriteFile(path, data, 0o600))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var dataDir string
			c := testcluster.Start(t, testcluster.Options{Shards: 1, Configure: func(node int, config *cluster.Config) {
				if config.VerifyEvery = time.Second; node == 0 {
					dataDir = config.DataDir
				}
			}})
			before, want, victim := awaitSettled(t, c.Client, 1, 0, 2), fill(t, c.Client, 0, "a", 32<<10), c.Node(0)
			expect.Must(t, c.Verify(t.Context(), 0))
			damage(t, c, dataDir)

			awaitCondemned(t, victim, victim.Start())
			same(t, "records on the others", want, records(t, c.Client, 1))
			start(t, c, 0)
			if after := awaitSettled(t, c.Client, 0, 1, 2); nodeID(after, 0) == nodeID(before, 0) {
				t.Fatal("the node kept its identity")
			}
			intact(t, c.Client, 0, want)
			must.Await(t, func() error {
				if _, err := os.Stat(filepath.Join(dataDir, "corrupt")); err == nil {
					return errors.New("the corrupt data is still kept")
				}
				return nil
			})
		})
	}
}

// Damage in the part of the state's journal that was never synced looks like a
// power cut. Then the Raft log makes up for it, and no rebuild is needed.
func TestADamagedStateJournalLosesNothing(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Shards: 1})
	want, victim := fill(t, c.Client, 0, "a", 32<<10), c.Node(0)
	expect.Must(t, errors.Join(victim.Stop(), victim.Disk.Corrupt("state/*.log", 30)))
	if err := victim.Start(); !errors.Is(err, cluster.ErrCondemned) {
		expect.Must(t, err)
	}
	start(t, c, 0)
	awaitSettled(t, c.Client, 0, 1, 2)
	intact(t, c.Client, 0, want)
}

// corruptATable damages the middle of a node's records, and leaves it stopped.
func corruptATable(t *testing.T, c *testcluster.Cluster, node int) {
	t.Helper()
	// A start turns the journal into tables.
	expect.Must(t, c.Node(node).Stop())
	start(t, c, node)
	expect.Must(t, errors.Join(c.Node(node).Stop(), c.Node(node).Disk.Corrupt("state/*.sst", 40)))
}

func TestACorruptLeaderPassesNoDamageOn(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Nodes: 4, Shards: 1})
	want := fill(t, c.Client, 0, "a", 32<<10)
	expect.Must(t, errors.Join(c.Verify(t.Context(), 0), c.Node(0).Stop()))
	start(t, c, 0)
	must.Await(t, func() error {
		if leader, err := c.Leader(t.Context(), spaces[0]); err != nil || leader == 0 {
			return err
		}
		return errors.New("the first node does not lead again yet")
	})
	expect.Must(t, c.Node(0).Disk.Corrupt("state/*.sst", 40))
	// The move has it read all of its state, to send a snapshot.
	must.Call[protocol.Node](t, c.Client, 0, drain(2))
	awaitCondemned(t, c.Node(0), nil)
	start(t, c, 0)
	awaitSettled(t, c.Client, 1, 0, 3)
	intact(t, c.Client, 3, want)
}

func TestALoneNodeWithCorruptDataSaysToRestore(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Nodes: 1, Shards: 1, Configure: func(_ int, config *cluster.Config) { config.VerifyEvery = time.Second }})
	fill(t, c.Client, 0, "a", 32<<10)
	corruptATable(t, c, 0)
	expect.Contains(t, must.AwaitFailure(t, c.Node(0), c.Node(0).Start()).Error(), "restore a backup")
}

// forgetARow deletes the last row of a stopped node's state, as a bug might.
func forgetARow(config *cluster.Config) error {
	d := disk.Disk{FS: config.FS, Log: slog.New(slog.DiscardHandler), Fail: func(error) {}}
	db, err := d.Open(filepath.Join(config.DataDir, "state"), store.Format, new(pebble.Options))
	if err != nil {
		return err
	}
	rows, err := db.NewIter(nil)
	if err == nil {
		rows.Last()
		err = errors.Join(db.Delete(rows.Key(), pebble.Sync), rows.Close())
	}
	return errors.Join(err, db.Close())
}

func TestAReplicaThatDiffersIsFoundAndRebuilt(t *testing.T) {
	t.Parallel()
	// The first node is the one that should lead.
	for role, victim := range map[string]int{"leader": 0, "follower": 1} {
		t.Run(role, func(t *testing.T) {
			t.Parallel()
			var tamper atomic.Bool
			c := testcluster.Start(t, testcluster.Options{Shards: 1, Configure: func(_ int, config *cluster.Config) {
				if config.VerifyEvery = 4 * time.Second; tamper.Swap(false) {
					expect.Must(t, forgetARow(config))
				}
			}})
			want := fill(t, c.Client, 0, "a", 32)
			expect.Must(t, errors.Join(c.Verify(t.Context(), 0), c.Node(victim).Stop()))
			tamper.Store(true)
			start(t, c, victim)

			must.AwaitLog(t, &c.Node(victim).Log, `msg="installed a snapshot" shard=0`, 1)
			expect.Contains(t, c.Logs(), fmt.Sprintf(`will be rebuilt" shard=0 node=%s`, testcluster.Name(victim)))
			awaitSettled(t, c.Client, victim, 2, 1-victim)
			intact(t, c.Client, victim, want)
		})
	}
}

func TestALeaderThatDiffersIsNotCopiedByAMove(t *testing.T) {
	t.Parallel()
	var tamper atomic.Bool
	c := testcluster.Start(t, testcluster.Options{Shards: 1, Configure: func(_ int, config *cluster.Config) {
		if tamper.Swap(false) {
			expect.Must(t, forgetARow(config))
		}
	}})
	want := fill(t, c.Client, 0, "a", 32)
	expect.Must(t, c.Verify(t.Context(), 0), c.Node(0).Stop())
	tamper.Store(true)
	start(t, c, 0)
	must.Await(t, func() error {
		if leader, err := c.Leader(t.Context(), "any"); err != nil || leader != 0 {
			return fmt.Errorf("node %d leads: %w", leader, err)
		}
		return nil
	})

	addNode(t, c)
	must.Call[protocol.Node](t, c.Client, 0, drain(2))
	awaitSettled(t, c.Client, 0, 1, 3)
	for _, node := range []int{0, 1, 3} {
		intact(t, c.Client, node, want)
	}
	expect.Contains(t, c.Logs(), `will be rebuilt" shard=0 node=n1`)
}
