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
	// nodes, if set, is the size of the cluster, and flags go to each Synod node.
	nodes int
	flags []string
	// shape is that of the records which the trial's writers make.
	shape shape
	// kills says that the run kills nodes, and so causes elections.
	kills bool
	// loadTime is how much longer than others a run may take to load its data.
	loadTime time.Duration
	// run returns the row's figure, and only after checking what the cluster
	// holds. It may note further figures on the trial.
	run func(ctx context.Context, t *trial) (float64, error)
}

func workloads() []workload {
	return []workload{
		writeRate("spaces", "256 clients, a mutation a request, a space each", 256, 1, ownSpace, shape{}),
		writeRate("onespace", "The same, all in one space", 256, 1, sharedSpace, shape{}),
		writeRate("batch", "16 clients, 100 mutations a request, a space each", 16, 100, ownSpace, shape{}),
		writeRate("random-ids", "256 clients, a mutation a request, random ids", 256, 1, ownSpace, shape{randomIDs: true}),
		writeRate("random-batch", "16 clients, 100 mutations a request, random ids", 16, 100, ownSpace, shape{randomIDs: true}),
		writeRate("updates", "256 clients, an update a request, random ids", 256, 1, ownSpace, shape{randomIDs: true, records: 100}),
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
		stalledWrites("stalled", "The same, with a stalled reader on each node", usualNodes),
		idleStreamCost(),
		pageCost("page-thousand", "a thousand", 1000),
		pageCost("page-million", "a million", 1_000_000),
	}
}

func (w workload) suits(s system) bool {
	return (w.timesWrites || !s.writesOnly) && (w.only == nil || slices.Contains(w.only, s.name))
}
