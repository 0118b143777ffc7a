package script

import (
	"errors"
	"fmt"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/synodsync/synod/internal/jsonvalue"
)

// maxNumeralBytes bounds the text that int and float read.
const maxNumeralBytes = maxIntBits + 8

// builtins returns the names that all Starlark code sees. They hide the
// library's own, of which compile lets only the constants through.
func builtins() starlark.StringDict {
	names := starlark.StringDict{}
	defineHooks(names)
	for name, f := range map[string]function{
		"dict": newDictFrom, "getattr": getattr, "sorted": sorted, "min": extreme("min", -1), "max": extreme("max", 1),
		"abs": abs, "int": toInt, "float": toFloat, "zip": zip,
		"str": str, "repr": repr, "print": printLine, "fail": fail,

		"bool": priced("bool", 0, 0), "chr": priced("chr", 0, 0), "ord": priced("ord", 0, 0), "len": priced("len", 0, 0),
		"range": priced("range", 2, 0), "type": priced("type", 0, 0), "dir": priced("dir", 128, 0),
		"hash": priced("hash", 0, 1), "hasattr": hasattr, "any": priced("any", 0, 1), "all": priced("all", 0, 1),
		"list": priced("list", 2, 2), "tuple": priced("tuple", 2, 2), "reversed": priced("reversed", 2, 2),
		"enumerate": priced("enumerate", 2, 6),
	} {
		define(names, name, f)
	}
	return names
}

func (m *machine) callUniversal(name string, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	return starlark.Universe[name].(*starlark.Builtin).CallInternal(&m.thread, args, kwargs)
}

// priced is a function of the library, at a price for the call and another for
// each element of its first argument.
func priced(name string, call, element int) function {
	return func(m *machine, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		steps := call
		if len(args) > 0 && element > 0 {
			steps += element * size(args[0])
		}
		if err := m.spend(steps); err != nil {
			return nil, err
		}
		return m.callUniversal(name, args, kwargs)
	}
}

func hasattr(m *machine, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	if len(args) != 2 {
		return nil, errors.New("hasattr takes a value and a name")
	}
	absent := new(shown)
	found, err := getattr(m, starlark.Tuple{args[0], args[1], absent}, kwargs)
	return starlark.Bool(found != starlark.Value(absent)), err
}

func zip(m *machine, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	rows := 0
	for i, column := range args {
		if i == 0 || size(column) < rows {
			rows = size(column)
		}
	}
	if err := m.spend(4*len(args) + rows*(2*len(args)+3)); err != nil {
		return nil, err
	}
	return m.callUniversal("zip", args, kwargs)
}

func abs(m *machine, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	if d, ok := soleDecimal(args, kwargs); ok {
		if strings.HasPrefix(d.text, "-") {
			return d.Unary(syntax.MINUS)
		}
		return d, nil
	}
	return m.callUniversal("abs", args, kwargs)
}

func soleDecimal(args starlark.Tuple, kwargs []starlark.Tuple) (*decimal, bool) {
	if len(args) != 1 || len(kwargs) > 0 {
		return nil, false
	}
	d, ok := args[0].(*decimal)
	return d, ok
}

// numeral returns the text that int or float is given, if it is given one.
func numeral(name string, args starlark.Tuple) (string, error) {
	text := textArgument(args, 0)
	switch {
	case len(args) == 0:
		return "", fmt.Errorf("%s takes a number or a string", name)
	case len(text) > maxNumeralBytes:
		return "", fmt.Errorf("%s reads at most %d characters", name, maxNumeralBytes)
	}
	return text, nil
}

func toInt(m *machine, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	text, err := numeral("int", args)
	if err != nil {
		return nil, err
	}
	if err := m.spend(numberSteps/2 + len(text)/4); err != nil {
		return nil, err
	}
	if d, ok := soleDecimal(args, kwargs); ok {
		if err := m.spend(2 * numberSteps); err != nil {
			return nil, err
		}
		return wholePart(jsonvalue.ParseNumber(d.text))
	}
	result, err := m.callUniversal("int", args, kwargs)
	if err != nil {
		return nil, err
	}
	return result, errors.Join(checkWidth(result), m.spend(widthSteps(result)))
}

func toFloat(m *machine, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	if d, ok := soleDecimal(args, kwargs); ok {
		return d.nearest, nil
	}
	text, err := numeral("float", args)
	if err != nil {
		return nil, err
	}
	steps := widthSteps(args[0])
	if text != "" {
		steps = parseSteps(text, jsonvalue.ParseNumber(text).Point)
	}
	if err := m.spend(steps); err != nil {
		return nil, err
	}
	return m.callUniversal("float", args, kwargs)
}

func str(m *machine, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	if len(args) != 1 || len(kwargs) > 0 {
		return nil, errors.New("str takes one argument")
	}
	if _, already := args[0].(starlark.String); already {
		return args[0], nil
	}
	return repr(m, args, nil)
}

func repr(m *machine, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	if len(args) != 1 || len(kwargs) > 0 {
		return nil, errors.New("repr takes one argument")
	}
	var out strings.Builder
	err := m.writeRepr(&out, args[0], 0)
	return starlark.String(out.String()), err
}

// printLine costs the same whether or not anyone listens.
func printLine(m *machine, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	line, err := m.line("print", args, kwargs)
	if err == nil && m.print != nil {
		m.print(line)
	}
	return starlark.None, err
}

func fail(m *machine, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	line, err := m.line("fail", args, kwargs)
	if err != nil {
		return nil, err
	}
	return nil, errors.New("fail: " + clip(line))
}
