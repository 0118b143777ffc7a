package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

func soak(length time.Duration) workload {
	w := randomWrites().variant("soak", "Writes under a long full load")
	// Reading back takes far less time than writing did.
	w.extraTime = 2 * length
	w.run = func(ctx context.Context, t *trial) (float64, error) { return measureSoak(ctx, t, length) }
	return w
}

// measureSoak returns the mean rate, and notes each tenth of one unbroken load.
func measureSoak(ctx context.Context, t *trial, length time.Duration) (float64, error) {
	const parts = 10
	writers, err := t.writers(ctx, manyClients, ownSpace)
	if err != nil {
		return 0, err
	}
	tenths, err := t.driveFor(length/parts, parts, writers, 1, writing(ctx, 1))
	if err != nil {
		return 0, err
	}
	whole := period{start: tenths[0].start, end: tenths[parts-1].end}
	for i, p := range tenths {
		whole.operations, whole.usageErr = whole.operations+p.operations, errors.Join(whole.usageErr, p.usageErr)
		t.note(fmt.Sprintf("rate in tenth %d", i+1), p.rate(), "writes/s")
	}
	if whole.usageErr != nil {
		return 0, whole.usageErr
	}
	for i, p := range tenths {
		t.note(fmt.Sprintf("largest node's memory after tenth %d", i+1), slices.Max(p.end.residentMiB), "MiB")
	}
	t.note("length", whole.seconds(), "s")
	t.note("last tenth's rate", 100*tenths[parts-1].rate()/tenths[0].rate(), "% of the first's")
	t.figures = append(t.figures, whole.costs()...)
	return whole.rate(), readBack(ctx, writers)
}
