package main

import (
	"context"
	"slices"
	"time"
)

// workload is one row of the table.
type workload struct {
	name  string // on the command line
	title string // in the table
	unit  string
	// lowerIsBetter is set for times, and not for rates.
	lowerIsBetter bool
	// timesWrites also brings in the systems that only write.
	timesWrites bool
	// only, if set, names the systems that have anything like it.
	only []string
	// loadTime is how much longer than others a run may take to load its data.
	loadTime time.Duration
	// run returns one figure, and only after checking what the cluster holds.
	run func(ctx context.Context, t *trial) (float64, error)
}

func workloads() []workload {
	return []workload{
		writeRate("spaces", "256 clients, a mutation a request, a space each", 256, 1, ownSpace),
		writeRate("onespace", "The same, all in one space", 256, 1, sharedSpace),
		writeRate("batch", "16 clients, 100 mutations a request, a space each", 16, 100, ownSpace),
		writeLatency(),
		readRate(),
		catchUp(),
		firstSync(),
		failover(),
		purchases("purchases", "Purchases, 256 players", false),
		purchases("scripted", "The same, by a scripted command", true),
		fanOut(),
		watchDelay(),
		stalledWrites("unstalled", "64 clients in one space, with no reader", 0),
		stalledWrites("stalled", "The same, with a stalled reader on each node", nodeCount),
		idleMemory(),
		idleProcessor(),
		pageCost("page-thousand", "a thousand", 1000),
		pageCost("page-million", "a million", 1_000_000),
	}
}

func (w workload) suits(s system) bool {
	return (w.timesWrites || !s.writesOnly) && (w.only == nil || slices.Contains(w.only, s.name))
}
