package main

import "context"

const (
	wideFields     = 1000
	wideFieldBytes = 16
)

// thousandSpaces has as many clients as its counterpart. Each goes round its spaces.
func thousandSpaces() workload {
	const spaces = 1000
	w := randomWrites().variant("thousand-spaces", "Writes to 1,000 spaces")
	w.run = func(ctx context.Context, t *trial) (float64, error) {
		writers, err := t.writers(ctx, manyClients, ownSpace)
		if err != nil {
			return 0, err
		}
		for id := manyClients; id < spaces; id++ {
			writers = append(writers, t.shape.writer(id, ownSpace(id), writers[id%manyClients].client))
		}
		turns := make([]int, manyClients)
		rate, err := t.rate(writers[:manyClients], 1, func(first *writer) error {
			turn := &turns[first.id]
			if *turn += manyClients; first.id+*turn >= spaces {
				*turn = 0
			}
			return writers[first.id+*turn].write(ctx, 1)
		})
		if err != nil {
			return 0, err
		}
		return rate, readBack(ctx, writers)
	}
	return w
}

func largeValues() workload {
	w := withValueRate(randomWrites().variant("large", "Writes of 64 KiB values"))
	w.shape.valueBytes, w.only = 64<<10, []string{subject, "etcd"}
	return w
}

func wideCreates() workload {
	return withValueRate(withWideRecords(randomWrites().variant("wide", "Creating records of 1,000 fields")))
}

func wideUpdates() workload {
	w := withWideRecords(updates().variant("wide-updates", "Updating one field of 1,000"))
	w.shape.records = 2
	return w
}

func withWideRecords(w workload) workload {
	w.shape.fields, w.shape.valueBytes = wideFields, wideFields*wideFieldBytes
	return w
}

// withValueRate also gives a rate of creates in bytes.
func withValueRate(w workload) workload {
	run := w.run
	w.run = func(ctx context.Context, t *trial) (float64, error) {
		rate, err := run(ctx, t)
		t.note("values", rate*float64(t.shape.valueBytes)/mebibyte, "MiB/s")
		return rate, err
	}
	return w
}

func withManyShards(w workload) workload {
	w.flags = []string{"--shards", "64"}
	return w
}
