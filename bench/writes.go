package main

import "context"

func writeRate(name, title string, clients, perRequest int, spaceOf func(writer int) string, s shape) workload {
	run := func(ctx context.Context, t *trial) (float64, error) {
		writers, err := t.writers(ctx, clients, spaceOf)
		if err != nil {
			return 0, err
		}
		if err := preload(ctx, writers, t.shape.records); err != nil {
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

func randomWrites() workload {
	return writeRate("random-ids", "256 clients, a mutation a request, random ids", manyClients, 1, ownSpace, shape{randomIDs: true})
}

func updates() workload {
	return writeRate("updates", "256 clients, an update a request, random ids", manyClients, 1, ownSpace, shape{randomIDs: true, records: 100})
}

// writing is the request of a load that writes.
func writing(ctx context.Context, perRequest int) func(w *writer) error {
	return func(w *writer) error { return w.write(ctx, perRequest) }
}
