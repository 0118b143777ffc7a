package script

import (
	"errors"
	"fmt"

	"go.starlark.net/starlark"
)

func (m *machine) listMethod(list *starlark.List, name string, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	// Most methods slide the elements along.
	steps := list.Len() * stepBytes / scanBytes
	switch {
	case name == "index" || name == "remove":
		i, err := m.indexOf(list, name, args, kwargs)
		if err != nil || name == "index" {
			return starlark.MakeInt(i), err
		}
		_, err = m.listMethod(list, "pop", starlark.Tuple{starlark.MakeInt(i)}, nil)
		return starlark.None, err
	case name == "append", name == "pop" && len(args) == 0:
		steps = 1
	case name == "extend" && len(args) == 1:
		steps = 4 * size(args[0])
	}
	if err := m.spend(steps); err != nil {
		return nil, err
	}
	return m.callLibrary(list, name, args, kwargs)
}

func (m *machine) indexOf(list *starlark.List, name string, args starlark.Tuple, kwargs []starlark.Tuple) (int, error) {
	var wanted starlark.Value
	start, end := 0, list.Len()
	if err := starlark.UnpackPositionalArgs(name, args, kwargs, 1, &wanted, &start, &end); err != nil {
		return 0, err
	}
	clamp := func(i int) int {
		if i < 0 {
			i += list.Len()
		}
		return max(0, min(i, list.Len()))
	}
	i, err := m.search(list, wanted, clamp(start), clamp(end))
	if i < 0 {
		return 0, fmt.Errorf("%s: the value is not in the list", name)
	}
	return i, err
}

// ranked is an element with what it is sorted by.
type ranked struct{ key, value starlark.Value }

func (m *machine) rank(elements starlark.Iterable, key starlark.Callable) ([]ranked, error) {
	if err := m.spend(4 * size(elements)); err != nil {
		return nil, err
	}
	list := make([]ranked, 0, size(elements))
	for value := range starlark.Elements(elements) {
		rank := value
		if key != nil {
			var err error
			if rank, err = starlark.Call(&m.thread, key, starlark.Tuple{value}, nil); err != nil {
				return nil, err
			}
		}
		list = append(list, ranked{key: rank, value: value})
	}
	return list, nil
}

func sorted(m *machine, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var (
		elements starlark.Iterable
		key      starlark.Callable
		reverse  bool
	)
	if err := starlark.UnpackArgs("sorted", args, kwargs, "iterable", &elements, "key??", &key, "reverse?", &reverse); err != nil {
		return nil, err
	}
	list, err := m.rank(elements, key)
	if err != nil {
		return nil, err
	}
	direction := 1
	if reverse {
		direction = -1
	}
	if err := m.mergeSort(list, make([]ranked, len(list)/2), direction); err != nil {
		return nil, err
	}
	values := make([]starlark.Value, len(list))
	for i := range list {
		values[i] = list[i].value
	}
	return starlark.NewList(values), nil
}

// mergeSort is stable. Comparisons cost steps, so which ones are made must not
// be up to the version of Go.
func (m *machine) mergeSort(list, spare []ranked, direction int) error {
	if len(list) < 2 {
		return nil
	}
	left, right := list[:len(list)/2], list[len(list)/2:]
	for _, half := range [...][]ranked{left, right} {
		if err := m.mergeSort(half, spare, direction); err != nil {
			return err
		}
	}
	left = spare[:copy(spare, left)]
	for ; len(left) > 0 && len(right) > 0; list = list[1:] {
		order, err := m.order(right[0].key, left[0].key, 0)
		if err != nil {
			return err
		}
		if order*direction < 0 {
			list[0], right = right[0], right[1:]
		} else {
			list[0], left = left[0], left[1:]
		}
	}
	copy(list, left)
	return nil
}

// extreme returns min for a direction of -1, and max for 1.
func extreme(name string, direction int) function {
	return func(m *machine, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		var key starlark.Callable
		if err := starlark.UnpackArgs(name, nil, kwargs, "key??", &key); err != nil {
			return nil, err
		}
		var elements starlark.Iterable = args
		if len(args) == 1 {
			if err := starlark.UnpackPositionalArgs(name, args, nil, 1, &elements); err != nil {
				return nil, err
			}
		}
		list, err := m.rank(elements, key)
		if err != nil {
			return nil, err
		}
		if len(list) == 0 {
			return nil, errors.New(name + ": the sequence is empty")
		}
		best := list[0]
		for _, next := range list[1:] {
			order, err := m.order(next.key, best.key, 0)
			if err != nil {
				return nil, err
			}
			if order*direction > 0 {
				best = next
			}
		}
		return best.value, nil
	}
}
