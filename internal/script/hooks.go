package script

import (
	"errors"
	"fmt"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// Hooks are the functions that the rewriter puts into a program.
const (
	hookEnter     = "$enter"
	hookAdopt     = "$adopt"
	hookKey       = "$key"
	hookOperand   = "$operand"
	hookSlot      = "$slot"
	hookAttribute = "$attribute"
	hookSpread    = "$spread"
	hookKeywords  = "$keywords"
	hookSliced    = "$sliced"
	hookDict      = "$dict"
	hookPairs     = "$pairs"
)

func operatorHook(op syntax.Token) string { return "$" + op.String() }

// maxKeywords bounds f(**d), which the interpreter matches in quadratic time.
const maxKeywords = 256

type function func(m *machine, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error)

func define(names starlark.StringDict, name string, f function) {
	names[name] = starlark.NewBuiltin(name, func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		return f(machineOf(thread), args, kwargs)
	})
}

func defineHooks(names starlark.StringDict) {
	for name, f := range map[string]func(*machine, starlark.Value) (starlark.Value, error){
		hookEnter: (*machine).enter, hookAdopt: (*machine).adopt, hookKey: (*machine).key, hookSlot: (*machine).slot,
		hookSpread: (*machine).spread, hookKeywords: (*machine).keywords, hookSliced: (*machine).sliced,
		hookDict: (*machine).dictLiteral, hookPairs: (*machine).dictOfPairs, hookOperand: (*machine).operand,
	} {
		define(names, name, func(m *machine, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
			return f(m, args[0])
		})
	}
	define(names, hookAttribute, getattr)
	for _, op := range []syntax.Token{
		syntax.PLUS, syntax.MINUS, syntax.STAR, syntax.SLASH, syntax.SLASHSLASH, syntax.PERCENT,
		syntax.AMP, syntax.PIPE, syntax.CIRCUMFLEX, syntax.LTLT, syntax.GTGT,
	} {
		define(names, operatorHook(op), func(m *machine, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
			return m.binary(op, args[0], args[1])
		})
		define(names, operatorHook(op)+"=", func(m *machine, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
			return m.inPlace(op, args[0], args[1])
		})
	}
	for _, op := range []syntax.Token{syntax.EQL, syntax.NEQ, syntax.LT, syntax.LE, syntax.GT, syntax.GE, syntax.IN, syntax.NOT_IN} {
		define(names, operatorHook(op), func(m *machine, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
			holds, err := m.compare(op, args[0], args[1])
			return starlark.Bool(holds), err
		})
	}
}

// enter pays for a call's frame, and returns None.
func (m *machine) enter(slots starlark.Value) (starlark.Value, error) {
	if m.thread.CallStackDepth() > maxDepth {
		return nil, fmt.Errorf("calls are nested more than %d deep", maxDepth)
	}
	n, _ := starlark.AsInt32(slots)
	return starlark.None, m.spend(n / 2)
}

// adopt replaces the library's dict that a ** parameter gets, the only one that
// the interpreter still makes.
func (m *machine) adopt(kwargs starlark.Value) (starlark.Value, error) {
	d, err := m.newDict()
	if err != nil {
		return nil, err
	}
	return d, d.setPairs(m, kwargs.(*starlark.Dict).Items())
}

// operand pays for the sign that the interpreter is about to apply.
func (m *machine) operand(number starlark.Value) (starlark.Value, error) {
	return number, m.spend(2 * widthSteps(number))
}

// key pays for the lookup that the interpreter is about to do.
func (m *machine) key(key starlark.Value) (starlark.Value, error) {
	return key, m.payForKey(key, 0)
}

// slot pays for the assignment that the interpreter is about to do.
func (m *machine) slot(key starlark.Value) (starlark.Value, error) {
	if err := m.spend(entrySteps); err != nil {
		return nil, err
	}
	return m.key(key)
}

// spread pays for a copy that grows an element at a time.
func (m *machine) spread(sequence starlark.Value) (starlark.Value, error) {
	if text, ok := sequence.(starlark.String); ok {
		return text, m.spend(len(text) / 4)
	}
	return sequence, m.spend(4 * size(sequence))
}

func (m *machine) keywords(mapping starlark.Value) (starlark.Value, error) {
	d, ok := mapping.(*dict)
	if !ok {
		return nil, fmt.Errorf("** needs a dict, not %s", mapping.Type())
	}
	if d.Len() > maxKeywords {
		return nil, fmt.Errorf("** takes at most %d keys", maxKeywords)
	}
	// The library's dict goes no further than the call's instruction.
	keywords := starlark.NewDict(d.Len())
	for e := d.first(); e != nil; e = e.next {
		value, err := d.value(e)
		if err != nil {
			return nil, err
		}
		if e.id.encoded || len(e.id.text) > maxNameBytes {
			return nil, errors.New("** needs keys that are short strings")
		}
		if err := errors.Join(m.spend(4*entrySteps), keywords.SetKey(e.key(), value)); err != nil {
			return nil, err
		}
	}
	return keywords, nil
}

// sliced pays afterwards, since a slice is no larger than a list that was paid
// for. Slices of other types share their memory.
func (m *machine) sliced(slice starlark.Value) (starlark.Value, error) {
	if list, ok := slice.(*starlark.List); ok {
		return list, m.spend(list.Len())
	}
	return slice, nil
}

// dictLiteral takes keys and values in turn.
func (m *machine) dictLiteral(flat starlark.Value) (starlark.Value, error) {
	d, err := m.newDict()
	for i, parts := 0, flat.(starlark.Tuple); i < len(parts) && err == nil; i += 2 {
		if err = d.set(m, parts[i], parts[i+1]); err == nil && d.length <= i/2 {
			err = fmt.Errorf("duplicate key: %s", parts[i])
		}
	}
	return d, err
}

func (m *machine) dictOfPairs(pairs starlark.Value) (starlark.Value, error) {
	return newDictFrom(m, starlark.Tuple{pairs}, nil)
}
