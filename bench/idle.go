package main

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"
)

const (
	idleStreams = 10_000
	// heartbeatPeriod is the time in which every stream gets one comment.
	heartbeatPeriod = 15 * time.Second
)

func idleCluster() workload {
	return workload{
		name: "idle", title: "The busiest idle node", unit: "% of a core",
		lowerIsBetter: true, only: []string{subject}, run: measureIdleCluster,
	}
}

// measureIdleCluster rests after some writes, as a cluster in use does. The kernel
// counts in hundredths of a second, so the rest is longer than other timed parts.
func measureIdleCluster(ctx context.Context, t *trial) (float64, error) {
	writers, err := t.writers(ctx, manyClients, ownSpace)
	if err != nil {
		return 0, err
	}
	if err := preload(ctx, writers, 1); err != nil {
		return 0, err
	}
	pause(ctx, t.duration)
	idle, err := t.rest(ctx, (timedParts-1)*t.duration)
	if err != nil {
		return 0, err
	}
	t.note("largest node's memory", slices.Max(idle.end.residentMiB), "MiB")
	return slices.Max(idle.corePercents()), readBack(ctx, writers)
}

func idleStreamCost() workload {
	return workload{
		name: "idle-streams", title: "10,000 idle streams: resident memory of each", unit: "KiB",
		lowerIsBetter: true, only: []string{subject}, run: measureIdleStreams,
	}
}

// measureIdleStreams finds what streams, each of its own space, add to an idle cluster.
func measureIdleStreams(ctx context.Context, t *trial) (float64, error) {
	without, err := t.rest(ctx, t.duration)
	if err != nil {
		return 0, err
	}
	streams := make([]func() ([]record, error), idleStreams)
	for i := range streams {
		if streams[i], err = t.watch(ctx, i%usualNodes, ownSpace(i)); err != nil {
			return 0, err
		}
	}
	with, err := t.rest(ctx, heartbeatPeriod)
	if err != nil {
		return 0, err
	}
	metrics, err := t.synod().metrics(ctx)
	if err != nil {
		return 0, err
	}
	if open := metrics["synod_streams"]; open != idleStreams {
		return 0, fmt.Errorf("%.0f streams are open", open)
	}
	writing, err := t.connect(ctx, 0)
	for i := 0; i < idleStreams && err == nil; i += 100 {
		_, err = deliver(ctx, newWriter(i, ownSpace(i), writing), streams[i])
	}
	t.note("CPU that they add to a node", (sum(with.corePercents())-sum(without.corePercents()))/usualNodes, "% of a core")
	return (sum(with.end.residentMiB) - sum(without.end.residentMiB)) * 1024 / idleStreams, err
}

// rest lets a period pass with no load.
func (t *trial) rest(ctx context.Context, length time.Duration) (period, error) {
	p := t.observe(ctx, length, new(atomic.Int64))
	return p, p.usageErr
}
