package main

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
)

func readRate() workload {
	return workload{name: "reads", title: "Linearizable record reads, 256 clients", unit: "reads/s", run: measureReads}
}

func measureReads(ctx context.Context, t *trial) (float64, error) {
	const clients, recordsEach = 256, 100
	writers, err := t.writers(ctx, clients, ownSpace)
	if err != nil {
		return 0, err
	}
	// One at a time: all at once would be a burst that a system may rightly refuse.
	for _, w := range writers {
		if err := w.preload(ctx, recordsEach); err != nil {
			return 0, fmt.Errorf("preload: %w", err)
		}
	}
	rate, err := requestRate(writers, t.duration, func(w *writer) error {
		return readChecked(ctx, w, 1+rand.IntN(recordsEach))
	})
	if err != nil {
		return 0, err
	}
	return rate, readBack(ctx, writers)
}

func readChecked(ctx context.Context, w *writer, sequence int) error {
	entity := w.entity(sequence)
	got, err := w.client.read(ctx, w.space, entity)
	if err != nil {
		return fmt.Errorf("read %s: %w", entity, err)
	}
	var want [valueBytes]byte
	if !bytes.Equal(got, w.appendValue(want[:0], sequence)) {
		return fmt.Errorf("record %s was altered", entity)
	}
	return nil
}
