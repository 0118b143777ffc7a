package main

import (
	"bytes"
	"context"
	"fmt"
	"strconv"
)

const spacePrefix = "bench-"

func ownSpace(writer int) string { return spacePrefix + strconv.Itoa(writer) }

func sharedSpace(int) string { return spacePrefix + "shared" }

// writer is one client and the mutations that it makes. Each is a function of
// the writer's id and a sequence, so the count of acknowledgements is all that
// checking them later needs.
type writer struct {
	id           int
	space        string
	replica      string
	shape        shape
	client       client
	acknowledged int
	// inDoubt says that the next batch was sent before, and may have been applied.
	inDoubt bool

	// Reused from batch to batch, as the load shares its cores with the nodes.
	mutations []mutation
	values    []byte
}

func newWriter(id int, space string, c client) *writer { return shape{}.writer(id, space, c) }

func (s shape) writer(id int, space string, c client) *writer {
	return &writer{id: id, space: space, replica: "w" + strconv.Itoa(id), shape: s, client: c}
}

// write makes the next count mutations in one request.
func (w *writer) write(ctx context.Context, count int) error {
	return w.send(ctx, count, w.client.write)
}

// send acknowledges nothing if deliver fails, so the next is the same batch.
func (w *writer) send(ctx context.Context, count int, deliver func(context.Context, batch) error) error {
	first := w.acknowledged + 1
	w.mutations, w.values = w.mutations[:0], w.values[:0]
	for sequence := first; sequence < first+count; sequence++ {
		w.mutations = append(w.mutations, w.mutation(sequence))
	}
	if err := deliver(ctx, batch{space: w.space, replica: w.replica, sequence: first, mutations: w.mutations, repeat: w.inDoubt}); err != nil {
		w.inDoubt = w.inDoubt || !refused(err)
		return err
	}
	w.acknowledged, w.inDoubt = w.acknowledged+count, false
	return nil
}

func (w *writer) mutation(sequence int) mutation {
	number, base := w.shape.target(sequence)
	start := len(w.values)
	w.values = w.appendValue(w.values, sequence)
	m := mutation{
		record: record{w.entity(number), w.values[start:]},
		id:     w.shape.id(mutationID, w.id, sequence), base: base, fields: w.shape.fields,
	}
	if m.fields > 0 && base > 0 {
		offset, length := w.shape.span(sequence)
		m.fields, m.firstField = 1, offset/length
	}
	return m
}

func (w *writer) entity(number int) string { return w.shape.id(entityID, w.id, number) }

// appendValue appends what a sequence writes.
func (w *writer) appendValue(dst []byte, sequence int) []byte {
	_, length := w.shape.span(sequence)
	return appendRandom(dst, length, w.id, sequence)
}

// created is how many records the acknowledged mutations have made.
func (w *writer) created() int {
	if w.shape.records > 0 {
		return min(w.acknowledged, w.shape.records)
	}
	return w.acknowledged
}

// checkValue fails unless got is what the acknowledged mutations left in a record.
func (w *writer) checkValue(number int, got []byte) error {
	w.values = w.appendValue(w.values[:0], number)
	if step := w.shape.records; step > 0 {
		for update := number + step; update <= w.acknowledged; update += step {
			offset, _ := w.shape.span(update)
			copy(w.values[offset:], w.appendValue(nil, update))
		}
	}
	if !bytes.Equal(got, w.values) {
		return fmt.Errorf("record %s was altered", w.entity(number))
	}
	return nil
}
