package script

import (
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// binary is every operator that makes a value.
func (m *machine) binary(op syntax.Token, x, y starlark.Value) (starlark.Value, error) {
	if isNumber(x) && isNumber(y) {
		return m.arithmetic(op, x, y)
	}
	if format, ok := x.(starlark.String); ok && op == syntax.PERCENT {
		return m.interpolate(string(format), y)
	}
	if bothDicts(x, y) && op == syntax.PIPE {
		union, err := newDictFrom(m, starlark.Tuple{x}, nil)
		if err != nil {
			return nil, err
		}
		return m.inPlace(op, union, y)
	}
	if err := m.spend(sequenceSteps(op, x, y)); err != nil {
		return nil, err
	}
	return starlark.Binary(op, x, y)
}

// sequenceSteps is the price of joining or repeating strings, lists or tuples.
func sequenceSteps(op syntax.Token, x, y starlark.Value) int {
	if _, swapped := x.(starlark.Int); swapped {
		x, y = y, x
	}
	length := size(x) + size(y)
	if op == syntax.STAR {
		// The library refuses a count that is out of this range.
		count, _ := starlark.AsInt32(y)
		length = size(x) * max(count, 0)
	}
	if _, text := x.(starlark.String); text {
		return length / stepBytes
	}
	return length
}

// inPlace is x op= y, which changes x itself if it is a list or a dict.
func (m *machine) inPlace(op syntax.Token, x, y starlark.Value) (starlark.Value, error) {
	if list, ok := x.(*starlark.List); ok && op == syntax.PLUS {
		_, err := m.listMethod(list, "extend", starlark.Tuple{y}, nil)
		return x, err
	}
	if bothDicts(x, y) && op == syntax.PIPE {
		return x, x.(*dict).update(m, y)
	}
	return m.binary(op, x, y)
}

func bothDicts(x, y starlark.Value) bool {
	_, left := x.(*dict)
	_, right := y.(*dict)
	return left && right
}
