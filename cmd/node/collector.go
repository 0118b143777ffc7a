package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/synodsync/synod/internal/wait"
)

// minGarbageBytes is how much garbage may always gather between two collections.
const minGarbageBytes = 48 << 20

// paceCollector lets as much garbage gather as a collection has to scan, unless
// GOGC says otherwise. Go's own rule also counts the cached bytes that make up most
// of a node's heap, which cost nothing to scan, and so would double its memory.
func paceCollector(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}, {Name: "/gc/scan/total:bytes"}}
	for percent := uint64(100); wait.For(ctx, wait.Tick(time.Second/2)); {
		metrics.Read(samples)
		live, scanned := samples[0].Value.Uint64()+samples[1].Value.Uint64(), samples[2].Value.Uint64()
		// Setting it stops the world, so small changes are let pass.
		const step = 5
		if next := min(100*max(scanned, minGarbageBytes)/max(live, 1)/step*step+step, 100); next != percent {
			percent = next
			debug.SetGCPercent(int(percent))
		}
	}
}
