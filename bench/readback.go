package main

import (
	"context"
	"fmt"
	"slices"
)

// readBack fails unless the writers' spaces hold exactly what was acknowledged.
// It keeps one page at a time, and a flag for each record of one space.
func readBack(ctx context.Context, writers []*writer) error {
	bySpace := map[string][]*writer{}
	for _, w := range writers {
		bySpace[w.space] = append(bySpace[w.space], w)
	}
	for space, group := range bySpace {
		a := newAudit(group)
		err := group[0].client.records(ctx, space, a.take)
		if err == nil {
			err = a.checkComplete()
		}
		if err != nil {
			return fmt.Errorf("read back %s: %w", space, err)
		}
	}
	return nil
}

// compare fails unless got is the writers' acknowledged records, in any order.
func compare(got []record, writers []*writer) error {
	a := newAudit(writers)
	if err := a.take(got); err != nil {
		return err
	}
	return a.checkComplete()
}

// audit ticks off the records of writers of one shape.
type audit struct {
	shape    shape
	accounts map[int]account // by writer id
}

type account struct {
	writer *writer
	seen   []bool
}

func newAudit(writers []*writer) audit {
	a := audit{writers[0].shape, map[int]account{}}
	for _, w := range writers {
		a.accounts[w.id] = account{w, make([]bool, w.created())}
	}
	return a
}

// take fails unless each record was acknowledged, is unaltered and is new to the audit.
func (a audit) take(records []record) error { return a.takeAs(entityID, records) }

// takeAs also takes values that are named by the ids of their mutations.
func (a audit) takeAs(kind idKind, records []record) error {
	for _, r := range records {
		id, number, ok := a.shape.parseID(kind, r.entity)
		owner := a.accounts[id]
		if !ok || number > len(owner.seen) {
			return fmt.Errorf("record %s was never acknowledged", r.entity)
		}
		if owner.seen[number-1] {
			return fmt.Errorf("record %s came twice", r.entity)
		}
		owner.seen[number-1] = true
		if err := owner.writer.checkValue(number, r.value); err != nil {
			return err
		}
	}
	return nil
}

func (a audit) checkComplete() error {
	for _, owner := range a.accounts {
		if at := slices.Index(owner.seen, false); at >= 0 {
			return fmt.Errorf("record %s is missing", owner.writer.entity(at+1))
		}
	}
	return nil
}
