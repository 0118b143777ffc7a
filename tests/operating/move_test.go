package operating

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/synodsync/synod/internal/cluster"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

// moveSteps are what the nodes log as shard 0 moves.
var moveSteps = []string{
	`msg=moving shard=0`, `msg="adding a learner" shard=0`, `msg="sending a snapshot" shard=0`, `msg="installed a snapshot" shard=0`,
	`msg="promoting a learner" shard=0`, `msg="removing a replica" shard=0`, `msg=moved shard=0`,
}

// tripwire stops a node as it logs each step for the first time, until a node has crashed.
type tripwire struct {
	t       *testing.T
	cluster *testcluster.Cluster
	// victim is the node to crash, or -1 for the one that takes the step.
	victim int

	mu   sync.Mutex
	left []string
	// crashing counts the steps whose crash is under way.
	crashing sync.WaitGroup
}

type wiredLog struct {
	*tripwire
	node int
}

func (w wiredLog) Write(line []byte) (int, error) {
	if w.trips(line) {
		defer w.crashing.Done()
		victim := w.victim
		if victim < 0 {
			victim = w.node
		}
		if err := w.cluster.Node(victim).PowerOff(); err != nil {
			w.t.Error(err)
		}
	}
	return len(line), nil
}

func (w *tripwire) trips(line []byte) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	before := len(w.left)
	w.left = slices.DeleteFunc(w.left, func(step string) bool { return bytes.Contains(line, []byte(step)) })
	w.crashing.Add(before - len(w.left))
	return len(w.left) < before
}

func (w *tripwire) arm() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.left = slices.Clone(moveSteps)
}

func (w *tripwire) configure(node int, config *cluster.Config) {
	wire := slog.NewTextHandler(wiredLog{w, node}, &slog.HandlerOptions{Level: slog.LevelDebug})
	config.Log = slog.New(slog.NewMultiHandler(config.Log.Handler(), wire))
}

func TestAMoveResumesAfterACrashAtEveryStep(t *testing.T) {
	t.Parallel()
	const leaver, stayer, newcomer = 0, 1, 3
	for party, victim := range map[string]int{"actor": -1, "leaver": leaver, "stayer": stayer, "newcomer": newcomer} {
		t.Run(party, func(t *testing.T) {
			t.Parallel()
			wire := &tripwire{t: t, victim: victim}
			c := testcluster.Prepare(t, testcluster.Options{Nodes: 4, Shards: 1, Configure: wire.configure})
			wire.cluster = c
			start(t, c, 0, 1, 2, 3)
			load := patientLoad(t, c.Client, 1, 2, 3)
			load.awaitRound()

			wire.arm()
			stop := keep(t, func(ctx context.Context) {
				if err := c.StartAll(); err != nil {
					t.Error(err)
				}
				checkCopies(ctx, t, c)
			})
			// A repeat finds the node gone, if the first reply was lost in a crash.
			if _, err := testcluster.Try[protocol.Node](t.Context(), c.Client, 2, drain(leaver)); testcluster.Code(err) != protocol.CodeNotFound {
				expect.Must(t, err)
			}
			must.Await(t, func() error { return hasMoved(t.Context(), c, wire) })
			wire.crashing.Wait()
			stop()
			expect.Must(t, c.StartAll())
			load.finish(newcomer)
		})
	}
}

// hasMoved does not ask that the leaver is out: restarted, it may have come back.
func hasMoved(ctx context.Context, c *testcluster.Cluster, wire *tripwire) error {
	shard, err := c.Locate(ctx, 2, spaces[0])
	if err != nil {
		return err
	}
	wire.mu.Lock()
	defer wire.mu.Unlock()
	// The last step is not logged if its leader crashed, or its answer was lost.
	if left := slices.DeleteFunc(slices.Clone(wire.left), func(step string) bool { return step == moveSteps[len(moveSteps)-1] }); len(left) > 0 ||
		shard.Moving || len(shard.Learners) > 0 || !slices.Equal(shard.Voters, []string{"n2", "n3", "n4"}) {
		return fmt.Errorf("the shard is at %+v, with these steps to come: %q", shard, left)
	}
	wire.left = nil
	return nil
}

func checkCopies(ctx context.Context, t *testing.T, c *testcluster.Cluster) {
	for node := range c.Nodes() {
		if shard, err := c.Locate(ctx, node, spaces[0]); err == nil && len(shard.Voters) < cluster.DefaultReplicas {
			t.Errorf("%s sees the shard at %+v", testcluster.Name(node), shard)
		}
	}
}

// keep does something again and again, until stop is called or the test ends.
func keep(t *testing.T, do func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var doing sync.WaitGroup
	doing.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(loadPause) {
			do(ctx)
		}
	})
	stop = func() { cancel(); doing.Wait() }
	t.Cleanup(stop)
	return stop
}

func TestAMoveKeepsTheOldCopyUntilTheNewOneIsLive(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Nodes: 4, Shards: 1})
	want := fill(t, c.Client, 0, "a", 32)
	c.Node(3).Disk.NoSnapshots.Store(true)
	must.Call[protocol.Node](t, c.Client, 0, drain(2))
	must.Await(t, func() error {
		shard, err := c.Locate(t.Context(), 3, spaces[0])
		if err == nil && !slices.Equal(shard.Learners, []string{"n4"}) {
			err = fmt.Errorf("the shard is at %+v", shard)
		}
		return err
	})
	// The newcomer cannot store its copy, so the leaver's must make the majority.
	expect.Must(t, c.Node(0).Crash())
	same(t, "records", want, records(t, c.Client, 3))
	want = fill(t, c.Client, 3, "b", 32)

	start(t, c, 0)
	c.Node(3).Disk.NoSnapshots.Store(false)
	awaitSettled(t, c.Client, 0, 1, 3)
	intact(t, c.Client, 3, want)
}
