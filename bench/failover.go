package main

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"
)

const (
	// A node may hold a write that it passed to the dead leader for seconds.
	// Giving up on attempts early measures the recovery, and not that timeout.
	attemptTimeout = 100 * time.Millisecond
	attemptPause   = 5 * time.Millisecond
	longestStall   = 30 * time.Second
)

func failover() workload {
	return workload{
		name: "failover", title: "Longest write stall when the leader is killed", unit: "ms",
		lowerIsBetter: true, kills: true, run: measureFailover,
	}
}

// measureFailover returns the longest time from a write's first attempt to its
// acknowledgement, among the writes that ended after the kill.
func measureFailover(ctx context.Context, t *trial) (float64, error) {
	const clients = 16
	space := sharedSpace(0)
	victim, err := t.cluster.leader(ctx, space)
	if err != nil {
		return 0, fmt.Errorf("find the leader: %w", err)
	}
	var failedAttempts atomic.Int64
	writers := make([]*writer, clients)
	for id := range writers {
		c, err := t.connect(ctx, (victim+1+id%(usualNodes-1))%usualNodes)
		if err != nil {
			return 0, err
		}
		writers[id] = newWriter(id, space, insistentClient{c, &failedAttempts})
	}

	var killed atomic.Bool
	killErr := make(chan error, 1)
	end := time.Now().Add(warmUp + t.duration)
	time.AfterFunc(warmUp, func() { killErr <- killLeader(ctx, t, space, victim, &killed) })

	stalls := make([]time.Duration, clients)
	err = together(writers, func(w *writer) error {
		for time.Now().Before(end) || len(killErr) == 0 {
			sent := time.Now()
			if err := w.write(ctx, 1); err != nil {
				return err
			}
			if killed.Load() {
				stalls[w.id] = max(stalls[w.id], time.Since(sent))
			}
		}
		return nil
	})
	if err := <-killErr; err != nil {
		return 0, err
	}
	if err != nil {
		return 0, err
	}
	t.progress.Printf("killed %s; %d attempts failed and were repeated", nodeName(victim), failedAttempts.Load())
	return milliseconds(slices.Max(stalls)), readBack(ctx, writers)
}

// killLeader asks again who leads, as killing a follower would flatter a system.
func killLeader(ctx context.Context, t *trial, space string, victim int, killed *atomic.Bool) error {
	leader, err := t.cluster.leader(ctx, space)
	if err != nil {
		return fmt.Errorf("find the leader: %w", err)
	}
	if leader != victim {
		return fmt.Errorf("the lead moved from %s to %s before the kill", nodeName(victim), nodeName(leader))
	}
	killed.Store(true)
	t.procs.kill(victim)
	return nil
}

// insistentClient repeats the identical write until it is acknowledged.
type insistentClient struct {
	client
	failedAttempts *atomic.Int64
}

func (c insistentClient) write(ctx context.Context, b batch) error {
	start := time.Now()
	for {
		attempt, cancel := context.WithTimeout(ctx, attemptTimeout)
		err := c.client.write(attempt, b)
		cancel()
		if err == nil || ctx.Err() != nil {
			return err
		}
		if time.Since(start) > longestStall {
			return fmt.Errorf("no acknowledgement in %s: %w", longestStall, err)
		}
		c.failedAttempts.Add(1)
		b.repeat = true
		time.Sleep(attemptPause)
	}
}
