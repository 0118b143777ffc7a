package main

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strconv"
)

const (
	valueBytes  = 256
	spacePrefix = "bench-"
)

func ownSpace(writer int) string { return spacePrefix + strconv.Itoa(writer) }

func sharedSpace(int) string { return spacePrefix + "shared" }

// writer is one client and the records that it creates. Each is a function of
// the writer's id and a sequence, so the count of acknowledgements is all that
// checking them later needs.
type writer struct {
	id           int
	space        string
	replica      string
	client       client
	acknowledged int

	// Reused from batch to batch, as the load shares its cores with the nodes.
	records []record
	values  []byte
}

func newWriter(id int, space string, c client) *writer {
	return &writer{id: id, space: space, replica: "w" + strconv.Itoa(id), client: c}
}

// write creates the next count records in one request.
func (w *writer) write(ctx context.Context, count int) error {
	return w.send(ctx, count, w.client.write)
}

// preload creates count records to be read later.
func (w *writer) preload(ctx context.Context, count int) error {
	const perRequest = 100
	for ; count > 0; count -= perRequest {
		if err := w.send(ctx, min(count, perRequest), w.client.preload); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) send(ctx context.Context, count int, deliver func(context.Context, batch) error) error {
	first := w.acknowledged + 1
	w.records, w.values = w.records[:0], slices.Grow(w.values[:0], count*valueBytes)
	for sequence := first; sequence < first+count; sequence++ {
		w.values = w.appendValue(w.values, sequence)
		w.records = append(w.records, record{w.entity(sequence), w.values[len(w.values)-valueBytes:]})
	}
	if err := deliver(ctx, batch{space: w.space, replica: w.replica, sequence: first, records: w.records}); err != nil {
		return err
	}
	w.acknowledged += count
	return nil
}

func (w *writer) entity(sequence int) string {
	return w.replica + "-" + strconv.Itoa(sequence)
}

// appendValue appends valueBytes random base64 characters, which every system
// can take as they are.
func (w *writer) appendValue(dst []byte, sequence int) []byte {
	var random rand.PCG
	random.Seed(uint64(w.id), uint64(sequence))
	var raw [valueBytes / 4 * 3]byte
	for at := 0; at < len(raw); at += 8 {
		binary.LittleEndian.PutUint64(raw[at:], random.Uint64())
	}
	return base64.StdEncoding.AppendEncode(dst, raw[:])
}
