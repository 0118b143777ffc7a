package script

import (
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/protocol"
)

const (
	defaultPage = 100
	maxPage     = 1000
)

// The price of going to the store, beside that of the bytes.
const (
	getSteps   = 32
	writeSteps = 100
)

func (c *context) records(name string, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	switch name {
	case "list":
		return c.list(args, kwargs)
	case "put":
		return starlark.None, c.put(args, kwargs)
	}
	var collection, entity string
	if err := starlark.UnpackArgs(name, args, kwargs, "collection", &collection, "entity", &entity); err != nil {
		return nil, err
	}
	if name == "delete" {
		if err := c.payForWrite(); err != nil {
			return nil, err
		}
		return starlark.None, c.tx.Delete(collection, entity)
	}
	record, err := c.tx.Get(collection, entity)
	if err != nil {
		return nil, err
	}
	return c.machine.recordDict(record, false), c.machine.spend(getSteps)
}

func (c *context) payForWrite() error {
	c.writes++
	return c.machine.spend(writeSteps)
}

func (c *context) list(args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var collection, after string
	limit := defaultPage
	if err := starlark.UnpackArgs("list", args, kwargs, "collection", &collection, "after??", &after, "limit??", &limit); err != nil {
		return nil, err
	}
	if limit < 0 {
		return nil, fmt.Errorf("list: the limit is %d", limit)
	}
	if err := protocol.CheckID(after); err != nil && after != "" {
		return nil, fmt.Errorf("list: after %w", err)
	}
	// A listing is merged with the command's own writes.
	if err := c.machine.spend(4 * c.writes); err != nil {
		return nil, err
	}
	page, err := c.tx.List(collection, after, min(limit, maxPage))
	if err != nil {
		return nil, err
	}
	pairs := make([]starlark.Value, len(page))
	for i, listed := range page {
		pairs[i] = starlark.Tuple{starlark.String(listed.Entity), c.machine.recordDict(listed.Record, false)}
	}
	return starlark.NewList(pairs), c.machine.spend(getSteps * len(page))
}

func (c *context) put(args starlark.Tuple, kwargs []starlark.Tuple) error {
	var (
		collection, entity string
		fields             starlark.Value
	)
	if err := starlark.UnpackArgs("put", args, kwargs, "collection", &collection, "entity", &entity, "fields", &fields); err != nil {
		return err
	}
	d, ok := fields.(*dict)
	if !ok {
		return fmt.Errorf("put: the fields must be a dict, not %s", fields.Type())
	}
	if err := c.payForWrite(); err != nil {
		return err
	}
	operations, err := c.operations(d)
	if err != nil {
		return fmt.Errorf("put: %w", err)
	}
	return c.tx.Put(collection, entity, operations)
}

// operations returns what sets the given fields, sorted by name.
func (c *context) operations(fields *dict) ([]engine.Operation, error) {
	if fields.Len() > protocol.MaxRecordFields {
		return nil, fmt.Errorf("the record has %d fields, and the limit is %d", fields.Len(), protocol.MaxRecordFields)
	}
	if err := c.machine.spend(2 * entrySteps * fields.Len()); err != nil {
		return nil, err
	}
	const punctuation = len(`"":,`)
	operations, length := make([]engine.Operation, 0, fields.Len()), 1
	for e := fields.first(); e != nil; e = e.next {
		if e.id.encoded {
			return nil, fmt.Errorf("a field's name must be a string, not %s", e.original.Type())
		}
		if err := protocol.CheckID(e.id.text); err != nil {
			return nil, fmt.Errorf("a field's name %w", err)
		}
		value, err := c.fieldValue(fields, e)
		if err != nil {
			return nil, fmt.Errorf("field %q %w", e.id.text, err)
		}
		if length += len(e.id.text) + len(value) + punctuation; length > protocol.MaxRecordBytes {
			return nil, fmt.Errorf("the record %w", errTooLarge)
		}
		// A name may be a slice of a large string, which a cached row must not keep alive.
		operations = append(operations, engine.Operation{Field: strings.Clone(e.id.text), Value: value})
	}
	slices.SortFunc(operations, func(a, b engine.Operation) int { return strings.Compare(a.Field, b.Field) })
	return operations, nil
}

func (c *context) fieldValue(fields *dict, e *entry) ([]byte, error) {
	if e.raw != nil && fields.canonical {
		return e.raw, nil
	}
	value, err := fields.value(e)
	if err != nil {
		return nil, err
	}
	return c.machine.encode(value)
}
