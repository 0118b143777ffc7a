package main

import (
	"context"
	"time"
)

const downloadRecords = 100_000

func catchUp() workload {
	return workload{
		name: "catchup", title: "Catching up on 100,000 changes", unit: "changes/s",
		run: func(ctx context.Context, t *trial) (float64, error) {
			return measureDownload(ctx, t, func(w *writer) ([]record, error) {
				return w.client.changes(ctx, w.space, downloadRecords)
			})
		},
	}
}

func firstSync() workload {
	return workload{
		name: "firstsync", title: "A first sync of 100,000 records", unit: "records/s",
		run: func(ctx context.Context, t *trial) (float64, error) {
			return measureDownload(ctx, t, func(w *writer) (all []record, err error) {
				err = w.client.records(ctx, w.space, func(page []record) error {
					all = append(all, page...)
					return nil
				})
				return all, err
			})
		},
	}
}

// measureDownload fills one space, then times fetching it whole from each node
// in turn. Decoding is timed, and checking is not.
func measureDownload(ctx context.Context, t *trial, fetch func(w *writer) ([]record, error)) (float64, error) {
	const clients = 20
	writers, err := t.writers(ctx, clients, sharedSpace)
	if err != nil {
		return 0, err
	}
	if err := preload(ctx, writers, downloadRecords/clients); err != nil {
		return 0, err
	}
	var elapsed time.Duration
	for _, w := range writers[:usualNodes] {
		// A linearizable read waits, off the clock, until this node has caught up.
		if err := readChecked(ctx, w, w.acknowledged); err != nil {
			return 0, err
		}
		start := time.Now()
		got, err := fetch(w)
		elapsed += time.Since(start)
		if err != nil {
			return 0, err
		}
		if err := compare(got, writers); err != nil {
			return 0, err
		}
	}
	return usualNodes * downloadRecords / elapsed.Seconds(), nil
}
