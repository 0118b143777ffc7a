package main

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	idleStreams = 10_000
	// heartbeatPeriod is the time in which every stream gets one comment.
	heartbeatPeriod = 15 * time.Second
)

func idleMemory() workload {
	return idleCost("idle-memory", "10,000 idle streams: resident memory of each", "KiB", func(added usage) float64 {
		return added.residentBytes / idleStreams / 1024
	})
}

func idleProcessor() workload {
	return idleCost("idle-cpu", "10,000 idle streams: processor time that they add, per node", "% of a core", func(added usage) float64 {
		return 100 * added.cores / nodeCount
	})
}

func idleCost(name, title, unit string, figure func(added usage) float64) workload {
	run := func(ctx context.Context, t *trial) (float64, error) {
		added, err := measureIdle(ctx, t)
		return figure(added), err
	}
	return workload{name: name, title: title, unit: unit, lowerIsBetter: true, only: []string{subject}, run: run}
}

// measureIdle returns what streams, each of its own space, add to an idle cluster.
func measureIdle(ctx context.Context, t *trial) (added usage, err error) {
	c := t.cluster.(*synodCluster)
	without, err := c.usageOver(ctx, t.duration)
	if err != nil {
		return added, err
	}
	streams := make([]func() ([]record, error), idleStreams)
	for i := range streams {
		if streams[i], err = t.watch(ctx, i%nodeCount, ownSpace(i)); err != nil {
			return added, err
		}
	}
	with, err := c.usageOver(ctx, heartbeatPeriod)
	if err != nil {
		return added, err
	}
	if with.streams != idleStreams {
		return added, fmt.Errorf("%.0f streams are open", with.streams)
	}
	writing, err := t.connect(ctx, 0)
	for i := 0; i < idleStreams && err == nil; i += 100 {
		_, err = deliver(ctx, newWriter(i, ownSpace(i), writing), streams[i])
	}
	t.progress.Printf("all nodes, without and with the streams: %.0f and %.0f MiB, %.1f%% and %.1f%% of a core",
		without.residentBytes/(1<<20), with.residentBytes/(1<<20), 100*without.cores, 100*with.cores)
	return usage{residentBytes: with.residentBytes - without.residentBytes, cores: with.cores - without.cores}, err
}

// usage is summed over the nodes.
type usage struct {
	residentBytes, cores, streams float64
}

func (c *synodCluster) usageOver(ctx context.Context, period time.Duration) (usage, error) {
	const seconds = "process_cpu_seconds_total"
	start := time.Now()
	before, err := c.metrics(ctx)
	if err != nil {
		return usage{}, err
	}
	select {
	case <-time.After(period):
	case <-ctx.Done():
	}
	after, err := c.metrics(ctx)
	if err == nil && after[seconds] == 0 {
		err = fmt.Errorf("the nodes do not report %s on this system", seconds)
	}
	cores := (after[seconds] - before[seconds]) / time.Since(start).Seconds()
	return usage{after["process_resident_memory_bytes"], cores, after["synod_streams"]}, err
}

// metrics sums each metric over the nodes.
func (c *synodCluster) metrics(ctx context.Context) (map[string]float64, error) {
	sums := map[string]float64{}
	for _, address := range c.addresses {
		conn := httpConn{address: address}
		err := conn.call(ctx, http.MethodGet, "/metrics", "", nil, nil)
		if conn.close(); err != nil {
			return nil, err
		}
		for line := range strings.Lines(conn.reply.String()) {
			name, text, _ := strings.Cut(strings.TrimSpace(line), " ")
			if value, err := strconv.ParseFloat(text, 64); err == nil {
				sums[name] += value
			}
		}
	}
	return sums, nil
}
