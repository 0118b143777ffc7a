package script

import (
	"errors"
	"fmt"

	"go.starlark.net/starlark"
)

func (*dict) AttrNames() []string {
	return []string{"get", "items", "keys", "values", "clear", "pop", "popitem", "setdefault", "update"}
}

func (d *dict) Attr(name string) (starlark.Value, error) { return bind(d, name, d.AttrNames()), nil }

func (d *dict) invoke(m *machine, name string, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	switch name {
	case "update":
		return starlark.None, d.fill(m, args, kwargs)
	case "get", "pop", "setdefault":
		if len(args) < 1 || len(args) > 2 || len(kwargs) > 0 {
			return nil, fmt.Errorf("%s takes a key, and may take a default", name)
		}
		return d.keyed(m, name, args[0], args[1:])
	}
	if len(args)+len(kwargs) > 0 {
		return nil, fmt.Errorf("%s takes no arguments", name)
	}
	switch name {
	case "clear":
		if err := d.checkMutable(); err != nil {
			return nil, err
		}
		*d = dict{owner: d.owner}
		return starlark.None, nil
	case "popitem":
		e := d.first()
		if e == nil {
			return nil, errors.New("popitem: the dict is empty")
		}
		value, err := d.take(e)
		return starlark.Tuple{e.key(), value}, err
	}
	return d.listing(m, name)
}

// keyed is get, pop and setdefault.
func (d *dict) keyed(m *machine, name string, key starlark.Value, fallback starlark.Tuple) (starlark.Value, error) {
	if err := m.payForKey(key, 0); err != nil {
		return nil, err
	}
	id := identify(key)
	if name == "pop" {
		if e := d.find(id); e != nil {
			return d.take(e)
		}
		if len(fallback) == 0 {
			return nil, fmt.Errorf("pop: key %s not in dict", key)
		}
	} else if value, err := d.lookup(id); value != nil || err != nil {
		return value, err
	}
	var value starlark.Value = starlark.None
	if len(fallback) > 0 {
		value = fallback[0]
	}
	if name == "setdefault" {
		return value, d.set(m, key, value)
	}
	return value, nil
}

func (d *dict) take(e *entry) (starlark.Value, error) {
	if err := d.checkMutable(); err != nil {
		return nil, err
	}
	d.unlink(e)
	return d.value(e)
}

// listing is keys, values and items.
func (d *dict) listing(m *machine, name string) (starlark.Value, error) {
	steps := 2
	if name == "items" {
		steps = entrySteps
	}
	if err := m.spend(steps * d.Len()); err != nil {
		return nil, err
	}
	list := make([]starlark.Value, 0, d.Len())
	for e := d.first(); e != nil; e = e.next {
		if name == "keys" {
			list = append(list, e.key())
			continue
		}
		value, err := d.value(e)
		if err != nil {
			return nil, err
		}
		if name == "items" {
			value = starlark.Tuple{e.key(), value}
		}
		list = append(list, value)
	}
	return starlark.NewList(list), nil
}

// newDictFrom is the built-in dict.
func newDictFrom(m *machine, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	d, err := m.newDict()
	if err != nil {
		return nil, err
	}
	return d, d.fill(m, args, kwargs)
}

func (d *dict) fill(m *machine, args starlark.Tuple, kwargs []starlark.Tuple) error {
	if len(args) > 1 {
		return errors.New("a dict is filled from one dict or list of pairs")
	}
	if len(args) == 1 {
		if err := d.update(m, args[0]); err != nil {
			return err
		}
	}
	return d.setPairs(m, kwargs)
}

func (d *dict) setPairs(m *machine, pairs []starlark.Tuple) error {
	for _, pair := range pairs {
		if err := d.set(m, pair[0], pair[1]); err != nil {
			return err
		}
	}
	return nil
}

func (d *dict) update(m *machine, source starlark.Value) error {
	if other, ok := source.(*dict); ok {
		return d.merge(m, other)
	}
	pairs, ok := source.(starlark.Iterable)
	if !ok {
		return fmt.Errorf("a dict cannot be filled from %s", source.Type())
	}
	for item := range starlark.Elements(pairs) {
		pair, ok := item.(starlark.Indexable)
		if _, text := item.(starlark.String); !ok || text || pair.Len() != 2 {
			return fmt.Errorf("a dict is filled from pairs, and this %s is not one", item.Type())
		}
		if err := d.set(m, pair.Index(0), pair.Index(1)); err != nil {
			return err
		}
	}
	return nil
}

func (d *dict) merge(m *machine, other *dict) error {
	for e := other.first(); e != nil; e = e.next {
		value, err := other.value(e)
		if err == nil {
			err = d.set(m, e.key(), value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
