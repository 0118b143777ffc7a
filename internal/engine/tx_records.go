package engine

import (
	"errors"
	"fmt"

	"github.com/synodsync/synod/protocol"
)

// ErrOverBudget says that a command has read and written too much.
var ErrOverBudget = fmt.Errorf("the command has read and written more than %d bytes", workBudget)

// touched is a record that a command wrote, as it was before the command.
type touched struct {
	collection, entity string
	before             *Record
}

// Listed is one record of a page.
type Listed struct {
	Entity string
	Record *Record
}

// Get returns a live record, or nil. No read rule applies.
func (tx *Tx) Get(collection, entity string) (*Record, error) {
	if err := errors.Join(checkName("collection", collection), checkName("entity", entity)); err != nil {
		return nil, err
	}
	record := GetRecord(tx.run.state, collection, entity)
	if tx.run.work.Spend(record.bytes() + lookupBytes); tx.run.work.Exhausted() {
		return nil, ErrOverBudget
	}
	if !record.Live() {
		return nil, nil
	}
	return record, nil
}

func checkName(what, name string) error {
	if err := protocol.CheckID(name); err != nil {
		return fmt.Errorf("the %s %w", what, err)
	}
	return nil
}

// List returns up to limit live records that come after the given entity.
func (tx *Tx) List(collection, after string, limit int) (page []Listed, err error) {
	if err := checkName("collection", collection); err != nil || limit <= 0 {
		return nil, err
	}
	if tx.run.work.Spend(scanBytes); tx.run.work.Exhausted() {
		return nil, ErrOverBudget
	}
	for entity := range tx.run.state.Names(RecordKey(collection, ""), after) {
		record, err := tx.Get(collection, entity)
		if err != nil {
			return nil, err
		}
		if record != nil {
			page = append(page, Listed{Entity: entity, Record: record})
		}
		if len(page) == limit {
			break
		}
	}
	return page, nil
}

// Put does what a plain PUT does, under the schema but not the write rule. The
// operations must set distinct fields to canonical values.
func (tx *Tx) Put(collection, entity string, operations []Operation) error {
	for _, op := range operations {
		if err := checkName("field name", op.Field); err != nil {
			return err
		}
	}
	return tx.write(&Write{Method: MethodPut, Collection: collection, Entity: entity, Operations: operations})
}

// Delete does what a plain DELETE does, whatever the write rule says.
func (tx *Tx) Delete(collection, entity string) error {
	return tx.write(&Write{Method: MethodDelete, Collection: collection, Entity: entity})
}

func (tx *Tx) write(w *Write) error {
	if _, err := tx.Get(w.Collection, w.Entity); err != nil {
		return err
	}
	trusted := tx.run.request.Caller
	trusted.Admin = true
	e, out := tx.run.judgeWrite(tx.id, w, &trusted)
	switch result := out.result; {
	case result.Reason == protocol.CodeUnknownCollection:
		return errors.New(result.Message)
	case result.Refused():
		return &Refusal{Code: result.Reason, Message: result.Message, Violations: result.Violations}
	case out.after == nil:
		return nil
	}
	// The record is written twice: by itself, and in the commit.
	if tx.run.work.Spend(2 * out.after.bytes()); tx.run.work.Exhausted() {
		return ErrOverBudget
	}
	key := RecordKey(w.Collection, w.Entity)
	tx.run.state.Put(key, out.after)
	if tx.touchedKeys == nil {
		tx.touchedKeys = map[Key]bool{}
	}
	if !tx.touchedKeys[key] {
		tx.touchedKeys[key] = true
		tx.touched = append(tx.touched, touched{collection: w.Collection, entity: w.Entity, before: e.before})
	}
	return nil
}

// changes has one entry for each record, however often the command wrote it.
func (tx *Tx) changes() (changes []Change) {
	for _, t := range tx.touched {
		changes = append(changes, newChange(t.collection, t.entity, t.before, GetRecord(tx.run.state, t.collection, t.entity)))
	}
	return changes
}
