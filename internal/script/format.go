package script

import (
	"errors"
	"fmt"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// interpolation is the state of format % operand.
type interpolation struct {
	// rest is the format that has not been read.
	rest  string
	args  starlark.Tuple
	named *dict
}

func (m *machine) interpolate(format string, operand starlark.Value) (starlark.Value, error) {
	if err := m.spend(2*len(format)/stepBytes + strings.Count(format, "%")); err != nil {
		return nil, err
	}
	in := interpolation{rest: format, args: starlark.Tuple{operand}}
	if args, ok := operand.(starlark.Tuple); ok {
		in.args = args
	}
	in.named, _ = operand.(*dict)
	var out strings.Builder
	for {
		literal, rest, found := strings.Cut(in.rest, "%")
		if out.WriteString(literal); !found {
			break
		}
		in.rest = rest
		conversion, arg, err := in.next()
		if err == nil {
			err = m.convert(&out, conversion, arg)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(in.args) > 0 && in.named == nil {
		return nil, errors.New("too many arguments for the format")
	}
	return starlark.String(out.String()), nil
}

// next reads what follows a percent sign.
func (in *interpolation) next() (conversion byte, arg starlark.Value, err error) {
	switch {
	case strings.HasPrefix(in.rest, "%"):
		in.rest = in.rest[1:]
		return 's', starlark.String("%"), nil
	case strings.HasPrefix(in.rest, "(") && in.named != nil:
		var name string
		name, in.rest, _ = strings.Cut(in.rest[1:], ")")
		if arg, err = in.named.lookup(identity{text: name}); arg == nil && err == nil {
			err = fmt.Errorf("key %q not in dict", name)
		}
	case len(in.args) == 0:
		err = errors.New("not enough arguments for the format")
	default:
		arg, in.args = in.args[0], in.args[1:]
	}
	if err != nil {
		return 0, nil, err
	}
	if in.rest == "" {
		return 0, nil, errors.New("the format is incomplete")
	}
	conversion, in.rest = in.rest[0], in.rest[1:]
	return conversion, arg, nil
}

func (m *machine) convert(out *strings.Builder, conversion byte, arg starlark.Value) error {
	switch conversion {
	case 's':
		return m.writeText(out, arg)
	case 'r':
		return m.writeRepr(out, arg, 0)
	}
	// A number is written out in full, however far its point is from its digits.
	arg = rounded(arg)
	exponent := binaryExponent(arg)
	if err := m.spend(numberSteps + max(exponent, -exponent)/2); err != nil {
		return err
	}
	text, err := starlark.Binary(syntax.PERCENT, starlark.String([]byte{'%', conversion}), starlark.Tuple{arg})
	if err != nil {
		return err
	}
	return m.writeText(out, text)
}

// shown is a value that has been written already.
type shown struct {
	object
	text string
}

func (s *shown) String() string { return s.text }
func (*shown) Type() string     { return "text" }

// format is the method of that name. Any field may show the longest argument.
func (m *machine) format(format starlark.String, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	longest := 0
	var err error
	show := func(v starlark.Value) starlark.Value {
		if text, ok := v.(starlark.String); ok {
			longest = max(longest, len(text))
			return v
		}
		var out strings.Builder
		if err == nil {
			err = m.writeRepr(&out, v, 0)
		}
		longest = max(longest, out.Len())
		return &shown{text: out.String()}
	}
	positional, named := make(starlark.Tuple, len(args)), make([]starlark.Tuple, len(kwargs))
	for i, arg := range args {
		positional[i] = show(arg)
	}
	for i, pair := range kwargs {
		named[i] = starlark.Tuple{pair[0], show(pair[1])}
	}
	if err != nil {
		return nil, err
	}
	if err := m.spend(len(format) / 4); err != nil {
		return nil, err
	}
	fields, quoted := strings.Count(string(format), "{"), strings.Count(string(format), "!r")
	if err := m.spend(fields*(1+len(kwargs)/4+2*longest/stepBytes) + quoted*longest/2); err != nil {
		return nil, err
	}
	return m.callLibrary(format, "format", positional, named)
}
