package main

import (
	"bytes"
	"context"
	"fmt"
)

// readBack fails unless the writers' spaces hold exactly what was acknowledged.
func readBack(ctx context.Context, writers []*writer) error {
	bySpace := map[string][]*writer{}
	for _, w := range writers {
		bySpace[w.space] = append(bySpace[w.space], w)
	}
	for space, group := range bySpace {
		got, err := group[0].client.records(ctx, space)
		if err == nil {
			err = compare(got, group)
		}
		if err != nil {
			return fmt.Errorf("read back %s: %w", space, err)
		}
	}
	return nil
}

// compare fails unless got is the writers' acknowledged records, in any order.
func compare(got []record, writers []*writer) error {
	values := make(map[string][]byte, len(got))
	for _, r := range got {
		if _, seen := values[r.entity]; seen {
			return fmt.Errorf("record %s came twice", r.entity)
		}
		values[r.entity] = r.value
	}
	var want []byte
	for _, w := range writers {
		for sequence := 1; sequence <= w.acknowledged; sequence++ {
			entity := w.entity(sequence)
			value, found := values[entity]
			if !found {
				return fmt.Errorf("record %s is missing", entity)
			}
			if want = w.appendValue(want[:0], sequence); !bytes.Equal(value, want) {
				return fmt.Errorf("record %s was altered", entity)
			}
			delete(values, entity)
		}
	}
	for entity := range values {
		return fmt.Errorf("record %s was never acknowledged", entity)
	}
	return nil
}
