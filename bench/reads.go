package main

import (
	"context"
	"fmt"
	"math/rand/v2"
)

func readRate() workload {
	return workload{name: "reads", title: "Linearizable record reads, 256 clients", unit: "reads/s", run: measureReads}
}

func measureReads(ctx context.Context, t *trial) (float64, error) {
	const recordsEach = 100
	writers, err := t.writers(ctx, manyClients, ownSpace)
	if err != nil {
		return 0, err
	}
	if err := preload(ctx, writers, recordsEach); err != nil {
		return 0, err
	}
	rate, err := t.rate(writers, 1, reading(ctx))
	if err != nil {
		return 0, err
	}
	return rate, readBack(ctx, writers)
}

// reading is the request of a load that reads its own records at random.
func reading(ctx context.Context) func(w *writer) error {
	return func(w *writer) error { return readChecked(ctx, w, 1+rand.IntN(w.created())) }
}

func readChecked(ctx context.Context, w *writer, number int) error {
	entity := w.entity(number)
	got, err := w.client.read(ctx, w.space, entity)
	if err != nil {
		return fmt.Errorf("read %s: %w", entity, err)
	}
	return w.checkValue(number, got)
}
