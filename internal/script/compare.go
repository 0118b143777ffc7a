package script

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// compare is every operator that answers yes or no.
func (m *machine) compare(op syntax.Token, x, y starlark.Value) (bool, error) {
	switch op {
	case syntax.EQL, syntax.NEQ:
		equal, err := m.equal(x, y, 0)
		return equal == (op == syntax.EQL), err
	case syntax.IN, syntax.NOT_IN:
		found, err := m.contains(y, x)
		return found == (op == syntax.IN), err
	}
	order, err := m.order(x, y, 0)
	switch {
	case order < 0:
		return op == syntax.LT || op == syntax.LE, err
	case order > 0:
		return op == syntax.GT || op == syntax.GE, err
	}
	return op == syntax.LE || op == syntax.GE, err
}

func (m *machine) equal(x, y starlark.Value, depth int) (bool, error) {
	if err := m.descend(depth, 1); err != nil {
		return false, err
	}
	switch a := x.(type) {
	case starlark.String:
		b, ok := y.(starlark.String)
		if !ok || len(a) != len(b) {
			return false, nil
		}
		return a == b, m.spend(len(a) / scanBytes)
	case starlark.Int, starlark.Float, *decimal:
		if !isNumber(y) {
			return false, nil
		}
		order, err := m.orderNumbers(x, y)
		return order == 0, err
	case *starlark.List, starlark.Tuple:
		if x.Type() != y.Type() || size(x) != size(y) {
			return false, nil
		}
		i, err := m.firstDifference(x.(starlark.Indexable), y.(starlark.Indexable), depth)
		return i < 0, err
	case *dict:
		b, ok := y.(*dict)
		if !ok {
			return false, nil
		}
		return m.equalDicts(a, b, depth)
	}
	return starlark.Equal(x, y)
}

// firstDifference returns -1 if the shorter sequence begins the longer.
func (m *machine) firstDifference(a, b starlark.Indexable, depth int) (int, error) {
	for i := range min(a.Len(), b.Len()) {
		if equal, err := m.equal(a.Index(i), b.Index(i), depth+1); !equal || err != nil {
			return i, err
		}
	}
	return -1, nil
}

func (m *machine) equalDicts(a, b *dict, depth int) (bool, error) {
	if a.Len() != b.Len() {
		return false, nil
	}
	for e := a.first(); e != nil; e = e.next {
		other := b.find(e.id)
		if err := m.spend(2 + (len(e.id.text)+len(e.raw))/scanBytes); err != nil || other == nil {
			return false, err
		}
		if equal, err := m.equalEntries(a, b, e, other, depth); !equal || err != nil {
			return false, err
		}
	}
	return true, nil
}

func (m *machine) equalEntries(a, b *dict, e, other *entry, depth int) (bool, error) {
	if e.raw != nil && other.raw != nil {
		if same := bytes.Equal(e.raw, other.raw); same || a.canonical && b.canonical {
			return same, nil
		}
	}
	x, err := a.value(e)
	if err != nil {
		return false, err
	}
	y, err := b.value(other)
	if err != nil {
		return false, err
	}
	return m.equal(x, y, depth+1)
}

// order returns a negative number, zero or a positive one.
func (m *machine) order(x, y starlark.Value, depth int) (int, error) {
	if err := m.descend(depth, 1); err != nil {
		return 0, err
	}
	if isNumber(x) && isNumber(y) {
		return m.orderNumbers(x, y)
	}
	if x.Type() == y.Type() {
		switch a := x.(type) {
		case starlark.String:
			b := y.(starlark.String)
			return strings.Compare(string(a), string(b)), m.spend(min(len(a), len(b)) / scanBytes)
		case starlark.Bool:
			return cmp.Compare(a.String(), y.String()), nil
		case *starlark.List, starlark.Tuple:
			return m.orderSequences(x.(starlark.Indexable), y.(starlark.Indexable), depth)
		}
	}
	return 0, fmt.Errorf("%s and %s have no order", x.Type(), y.Type())
}

func (m *machine) orderSequences(a, b starlark.Indexable, depth int) (int, error) {
	i, err := m.firstDifference(a, b, depth)
	if i < 0 || err != nil {
		return a.Len() - b.Len(), err
	}
	return m.order(a.Index(i), b.Index(i), depth+1)
}

func (m *machine) contains(container, v starlark.Value) (bool, error) {
	switch c := container.(type) {
	case *dict:
		if err := m.payForKey(v, 0); err != nil {
			return false, err
		}
		return c.has(identify(v)), nil
	case *starlark.List:
		if c == m.everyRole {
			return true, nil
		}
		i, err := m.search(c, v, 0, c.Len())
		return i >= 0, err
	case starlark.Tuple:
		i, err := m.search(c, v, 0, c.Len())
		return i >= 0, err
	case starlark.String:
		if err := m.spend(searchSteps(len(c), size(v))); err != nil {
			return false, err
		}
	}
	found, err := starlark.Binary(syntax.IN, rounded(v), container)
	return found == starlark.True, err
}

// search returns the index of v from start up to end, or -1.
func (m *machine) search(sequence starlark.Indexable, v starlark.Value, start, end int) (int, error) {
	for i := start; i < end; i++ {
		if equal, err := m.equal(sequence.Index(i), v, 0); equal || err != nil {
			return i, err
		}
	}
	return -1, nil
}
