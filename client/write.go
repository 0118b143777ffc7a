package client

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/protocol"
)

// Write is an edit to a record, or a queued command.
type Write struct {
	// ID is the mutation's id, or the command's key.
	ID         string               `json:"id"`
	Kind       protocol.Kind        `json:"kind,omitzero"`
	Collection string               `json:"collection,omitzero"`
	Entity     string               `json:"entity,omitzero"`
	Operations []protocol.Operation `json:"operations,omitzero"`

	Command string         `json:"command,omitzero"`
	Intent  jsontext.Value `json:"intent,omitzero"`

	// These say why it has failed, or is of unknown outcome.
	Reason     protocol.Code        `json:"reason,omitzero"`
	Message    string               `json:"message,omitzero"`
	Violations []protocol.Violation `json:"violations,omitzero"`
}

// WriteOption adjusts one write.
type WriteOption func(*draft)

type draft struct {
	entry
	strict bool
	seen   *Record
}

// Unset removes fields, which is not the same as setting them to null.
func Unset(fields ...string) WriteOption {
	return func(d *draft) {
		for _, field := range fields {
			d.Operations = append(d.Operations, protocol.Operation{Op: protocol.OpUnset, Field: field})
		}
	}
}

// Strict makes the write fail if the record has changed at all from its pulled version.
func Strict() WriteOption { return func(d *draft) { d.strict = true } }

// Partial lets the other fields of an update be written when some conflict.
func Partial() WriteOption { return func(d *draft) { d.Partial = true } }

// BasedOn says that the edit was made to a record read earlier, as in a form, so
// that it conflicts with what has arrived since rather than overwriting it.
func BasedOn(seen Record) WriteOption { return func(d *draft) { d.seen = &seen } }

// Create adds a record. fields is a map, a struct or raw JSON.
func (s *Space) Create(collection, entity string, fields any, options ...WriteOption) error {
	return s.write(protocol.KindCreate, collection, entity, fields, options)
}

// Update sets the given fields, and leaves all others as they are.
func (s *Space) Update(collection, entity string, fields any, options ...WriteOption) error {
	return s.write(protocol.KindUpdate, collection, entity, fields, options)
}

// Delete deletes a record.
func (s *Space) Delete(collection, entity string, options ...WriteOption) error {
	return s.write(protocol.KindDelete, collection, entity, nil, options)
}

// Restore brings back a deleted record, with the fields that it had.
func (s *Space) Restore(collection, entity string, options ...WriteOption) error {
	return s.write(protocol.KindRestore, collection, entity, nil, options)
}

func (s *Space) write(kind protocol.Kind, collection, entity string, fields any, options []WriteOption) error {
	if err := protocol.CheckID(collection); err != nil {
		return fmt.Errorf("the collection %w", err)
	}
	if err := protocol.CheckID(entity); err != nil {
		return fmt.Errorf("the entity %w", err)
	}
	operations, err := setAll(fields)
	if err != nil {
		return err
	}
	d := &draft{entry: entry{Write: Write{Kind: kind, Collection: collection, Entity: entity, Operations: operations}}}
	for _, option := range options {
		option(d)
	}
	if d.seen != nil && d.seen.key() != d.key() {
		return errors.New("BasedOn names another record")
	}
	for _, op := range d.Operations {
		if err := protocol.CheckID(op.Field); err != nil {
			return fmt.Errorf("the name of a field %w", err)
		}
	}
	return s.apply(func() { s.enqueue(d) })
}

// enqueue gives a draft its identity, its base and its place.
func (s *Space) enqueue(d *draft) {
	e := &d.entry
	e.ID, e.Order, e.Stage = newID(), s.outbox.last+1, stageQueued
	if !e.isCommand() {
		s.touch(e.key())
		e.Base, e.DependsOn = s.mirror.row(e.key()).basis()
		e.DependsOn = cmp.Or(s.outbox.chain(e.key()).last(), e.DependsOn)
		if d.seen != nil {
			e.Base = min(e.Base, d.seen.Version)
			if after := d.seen.after; e.DependsOn == "" && s.outbox.aside[stageFailed][after] == nil {
				e.DependsOn = after
			}
		}
		if d.strict {
			e.Expected = new(e.Base)
		}
		if e.Kind == protocol.KindCreate {
			e.Base = 0
		}
	}
	s.outbox.add(e)
	s.saveEntry(e)
	s.rouse()
}

// rouse tells the background sender that there is work.
func (s *Space) rouse() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// encodeObject takes nil for an empty object.
func encodeObject(value any) (jsontext.Value, error) {
	if value == nil {
		return jsontext.Value("{}"), nil
	}
	encoded, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	if encoded[0] != '{' {
		return nil, fmt.Errorf("need a JSON object, not %.40s", encoded)
	}
	return encoded, nil
}

func setAll(fields any) (operations []protocol.Operation, err error) {
	object, err := encodeObject(fields)
	if err != nil {
		return nil, err
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(object))
	if _, err := decoder.ReadToken(); err != nil {
		return nil, err
	}
	for decoder.PeekKind() == '"' {
		name, err := decoder.ReadToken()
		if err != nil {
			return nil, err
		}
		op := protocol.Operation{Op: protocol.OpSet, Field: name.String()}
		if op.Value, err = decoder.ReadValue(); err != nil {
			return nil, err
		}
		op.Value = op.Value.Clone()
		operations = append(operations, op)
	}
	return operations, nil
}
