package main

import "context"

func writeRate(name, title string, clients, perRequest int, spaceOf func(writer int) string) workload {
	run := func(ctx context.Context, t *trial) (float64, error) {
		writers, err := t.writers(ctx, clients, spaceOf)
		if err != nil {
			return 0, err
		}
		rate, err := requestRate(writers, t.duration, func(w *writer) error { return w.write(ctx, perRequest) })
		if err != nil {
			return 0, err
		}
		return rate * float64(perRequest), readBack(ctx, writers)
	}
	return workload{name: name, title: title, unit: "writes/s", timesWrites: true, run: run}
}
