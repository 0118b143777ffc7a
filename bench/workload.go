package main

import "context"

// workload is one row of the table.
type workload struct {
	name  string // on the command line
	title string // in the table
	unit  string
	// lowerIsBetter is set for times, and not for rates.
	lowerIsBetter bool
	// timesWrites also brings in the systems that only write.
	timesWrites bool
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
	}
}

func (w workload) suits(s system) bool {
	return w.timesWrites || !s.writesOnly
}
