package main

import (
	"context"
	"fmt"
	"log"
	"slices"
	"time"
)

// trial is a fresh cluster in the hands of one workload.
type trial struct {
	cluster  cluster
	procs    *processes
	duration time.Duration
	progress *log.Logger
	shape    shape
	clients  []client
	figures  []figure
	// electionsBefore is how many a Synod cluster had held when the workload began.
	electionsBefore float64
}

// run returns the workload's own figure, and then those that were noted.
func (t *trial) run(ctx context.Context, w workload) (figures []figure, err error) {
	c, countsElections := t.cluster.(*synodCluster)
	if countsElections {
		if t.electionsBefore, err = c.elections(ctx); err != nil {
			return nil, err
		}
	}
	value, err := w.run(ctx, t)
	if err == nil && countsElections && !w.kills {
		err = t.noteLeaderChanges(ctx)
	}
	return append([]figure{{unit: w.unit, value: value}}, t.figures...), err
}

func (t *trial) note(name string, value float64, unit string) {
	t.figures = append(t.figures, figure{name, unit, value})
}

func (t *trial) notePeakMemory(name string) error {
	u, err := t.procs.usage()
	if err == nil {
		t.note(name, slices.Max(u.peakMiB), "MiB")
	}
	return err
}

// noteLeaderChanges must come before any kill, which loses that node's count.
func (t *trial) noteLeaderChanges(ctx context.Context) error {
	elections, err := t.synod().elections(ctx)
	if err != nil {
		return err
	}
	changes := elections - t.electionsBefore
	t.note("leader changes", changes, "")
	return checkReplays(t.synod().replays.Load(), changes)
}

// checkReplays allows the replay of a new write only after a leader change, when
// the node that forwarded it sends it again.
func checkReplays(replays int64, leaderChanges float64) error {
	if replays > 0 && leaderChanges == 0 {
		return fmt.Errorf("%d writes were replayed, but were new", replays)
	}
	return nil
}

// synod is for the workloads that only Synod runs.
func (t *trial) synod() *synodCluster { return t.cluster.(*synodCluster) }

// connect opens a client that lasts until the trial ends.
func (t *trial) connect(ctx context.Context, node int) (client, error) {
	c, err := t.cluster.connect(ctx, node)
	if err != nil {
		return nil, fmt.Errorf("connect to %s: %w", nodeName(node), err)
	}
	t.clients = append(t.clients, c)
	return c, nil
}

// writers connects count writers, spread evenly over the nodes.
func (t *trial) writers(ctx context.Context, count int, spaceOf func(writer int) string) ([]*writer, error) {
	return t.writersOn(ctx, count, spaceOf, t.inTurn)
}

func (t *trial) inTurn(writer int) (node int) { return writer % t.procs.count }

// writersOn numbers its writers after the trial's earlier clients, so no two are alike.
func (t *trial) writersOn(ctx context.Context, count int, spaceOf func(writer int) string, nodeOf func(writer int) int) ([]*writer, error) {
	writers := make([]*writer, count)
	for i := range writers {
		id := len(t.clients)
		c, err := t.connect(ctx, nodeOf(id))
		if err != nil {
			return nil, err
		}
		writers[i] = t.shape.writer(id, spaceOf(id), c)
	}
	return writers, nil
}

func (t *trial) disconnect() {
	for _, c := range t.clients {
		c.close()
	}
}
