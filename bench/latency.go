package main

import (
	"context"
	"time"
)

func writeLatency() workload {
	return workload{
		name: "latency", title: "One client, median latency", unit: "ms",
		lowerIsBetter: true, timesWrites: true, run: measureLatency,
	}
}

// measureLatency keeps one write under way, and sends each to the next node: a
// client that stayed on one would mostly measure whether that node was elected.
func measureLatency(ctx context.Context, t *trial) (float64, error) {
	writers, err := t.writers(ctx, usualNodes, sharedSpace)
	if err != nil {
		return 0, err
	}
	start := time.Now().Add(warmUp)
	var latencies []float64
	for len(latencies) == 0 || time.Since(start) < t.duration {
		for _, w := range writers {
			sent := time.Now()
			if err := w.write(ctx, 1); err != nil {
				return 0, err
			}
			if sent.After(start) {
				latencies = append(latencies, milliseconds(time.Since(sent)))
			}
		}
	}
	return summarize(latencies).median, readBack(ctx, writers)
}
