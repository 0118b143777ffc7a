package main

import "context"

func writeRate(name, title string, clients, perRequest int, spaceOf func(writer int) string, s shape) workload {
	run := func(ctx context.Context, t *trial) (float64, error) {
		writers, err := t.writers(ctx, clients, spaceOf)
		if err != nil {
			return 0, err
		}
		if err := preload(ctx, writers, s.records); err != nil {
			return 0, err
		}
		rate, err := t.rate(writers, perRequest, writing(ctx, perRequest))
		if err != nil {
			return 0, err
		}
		return rate, readBack(ctx, writers)
	}
	return workload{name: name, title: title, unit: "writes/s", timesWrites: true, shape: s, run: run}
}

// writing is the request of a load that writes.
func writing(ctx context.Context, perRequest int) func(w *writer) error {
	return func(w *writer) error { return w.write(ctx, perRequest) }
}
