package main

import (
	"context"
	"fmt"
	"time"
)

func tenMillion(records int) workload {
	return workload{
		name: "ten-million", title: "Writes on top of many records", unit: "writes/s",
		only: []string{subject}, shape: shape{randomIDs: true}, kills: true, extraTime: time.Duration(records) * time.Millisecond,
		run: func(ctx context.Context, t *trial) (float64, error) { return measureLargeData(ctx, t, records) },
	}
}

// measureLargeData times the same writers before and after it loads the records.
func measureLargeData(ctx context.Context, t *trial, records int) (float64, error) {
	writers, err := t.writers(ctx, manyClients, ownSpace)
	if err != nil {
		return 0, err
	}
	small, err := t.drive(writers, 1, writing(ctx, 1))
	if err != nil {
		return 0, err
	}
	if err := fill(ctx, t, writers, records); err != nil {
		return 0, err
	}
	fresh, err := t.drive(writers, 1, writing(ctx, 1))
	if err != nil {
		return 0, err
	}
	if err := awaitCalm(ctx, t); err != nil {
		return 0, err
	}
	// It is long enough for these writes to pay for compactions of their own.
	const longer = 6
	periods, err := t.driveFor(longer*t.duration, 1, writers, 1, writing(ctx, 1))
	if err != nil {
		return 0, err
	}
	large := periods[0]
	reads, err := t.drive(writers, 1, reading(ctx))
	if err != nil {
		return 0, err
	}
	t.note("small-data rate", small.rate(), "writes/s")
	t.note("rate straight after loading", 100*fresh.rate()/small.rate(), "% of that")
	t.note("large-data rate", 100*large.rate()/small.rate(), "% of that")
	t.note("random reads", reads.rate(), "reads/s")
	if err := noteFootprint(t); err != nil {
		return 0, err
	}
	t.note("nodes' CPU with small data", sum(small.nodeMicros()), microsEach)
	t.note("nodes' CPU with large data", sum(large.nodeMicros()), microsEach)
	if err := t.noteLeaderChanges(ctx); err != nil {
		return 0, err
	}
	if err := noteRestarts(ctx, t, writers); err != nil {
		return 0, err
	}
	if err := readBack(ctx, writers); err != nil {
		return 0, err
	}
	return large.rate(), t.notePeakMemory("peak memory of a node, from restart to read-back")
}

// awaitCalm waits for the compactions that loading at full speed has left undone.
func awaitCalm(ctx context.Context, t *trial) error {
	const calmPercent = 20
	for start := time.Now(); ctx.Err() == nil; {
		p, err := t.rest(ctx, 2*time.Second)
		if err != nil || sum(p.corePercents()) < calmPercent {
			t.note("compacting after the load", time.Since(start).Seconds(), "s")
			return err
		}
	}
	return ctx.Err()
}

// fill loads the records by batches, and reports on the way as that takes minutes.
func fill(ctx context.Context, t *trial, writers []*writer, records int) error {
	const stepRecords = 1_000_000
	start, loaded := time.Now(), 0
	for loaded < records {
		stepStart := time.Now()
		each := (min(stepRecords, records-loaded) + len(writers) - 1) / len(writers)
		if err := preload(ctx, writers, each); err != nil {
			return err
		}
		step := each * len(writers)
		loaded += step
		t.progress.Printf("loaded %s records, lately %s a second", formatFigure(float64(loaded)), formatFigure(float64(step)/time.Since(stepStart).Seconds()))
	}
	t.note("loaded", float64(loaded), "records")
	t.note("loading", float64(loaded)/time.Since(start).Seconds(), "writes/s")
	return nil
}

func noteFootprint(t *trial) error {
	u, err := t.procs.usage()
	if err != nil {
		return err
	}
	for node := range t.procs.count {
		disk, err := t.procs.diskMiB(node)
		if err != nil {
			return err
		}
		t.note(fmt.Sprintf("%s's peak memory", nodeName(node)), u.peakMiB[node], "MiB")
		t.note(fmt.Sprintf("%s's final memory", nodeName(node)), u.residentMiB[node], "MiB")
		t.note(fmt.Sprintf("%s's disk", nodeName(node)), disk, "MiB")
	}
	return nil
}
