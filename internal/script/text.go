package script

import (
	"strings"

	"go.starlark.net/starlark"
)

// writeRepr writes v as Starlark code would spell it, paying as it goes.
func (m *machine) writeRepr(out *strings.Builder, v starlark.Value, depth int) error {
	if err := m.descend(depth, 2); err != nil {
		return err
	}
	steps := 0
	switch v := v.(type) {
	case *starlark.List:
		return m.writeSequence(out, "[", v, "]", depth)
	case starlark.Tuple:
		if len(v) == 1 {
			return m.writeSequence(out, "(", v, ",)", depth)
		}
		return m.writeSequence(out, "(", v, ")", depth)
	case *dict:
		return m.writeDict(out, v, depth)
	case starlark.String:
		// Each byte may become an escape of four.
		steps = len(v) / 2
	case starlark.Int:
		steps = 4 * widthSteps(v)
	case starlark.NoneType, starlark.Bool:
	default:
		steps = 2 * numberSteps
	}
	if err := m.spend(steps); err != nil {
		return err
	}
	out.WriteString(v.String())
	return nil
}

func (m *machine) writeSequence(out *strings.Builder, opening string, sequence starlark.Indexable, closing string, depth int) error {
	out.WriteString(opening)
	for i := range sequence.Len() {
		if i > 0 {
			out.WriteString(", ")
		}
		if err := m.writeRepr(out, sequence.Index(i), depth+1); err != nil {
			return err
		}
	}
	out.WriteString(closing)
	return nil
}

func (m *machine) writeDict(out *strings.Builder, d *dict, depth int) error {
	out.WriteString("{")
	for e := d.first(); e != nil; e = e.next {
		value, err := d.value(e)
		if err != nil {
			return err
		}
		if e.prev != nil {
			out.WriteString(", ")
		}
		if err := m.writeRepr(out, e.key(), depth+1); err != nil {
			return err
		}
		out.WriteString(": ")
		if err := m.writeRepr(out, value, depth+1); err != nil {
			return err
		}
	}
	out.WriteString("}")
	return nil
}

// writeText is writeRepr, except that a string is not quoted.
func (m *machine) writeText(out *strings.Builder, v starlark.Value) error {
	text, ok := v.(starlark.String)
	if !ok {
		return m.writeRepr(out, v, 0)
	}
	if err := m.spend(1 + 2*len(text)/stepBytes); err != nil {
		return err
	}
	out.WriteString(string(text))
	return nil
}

// line joins the arguments of print or fail.
func (m *machine) line(name string, args starlark.Tuple, kwargs []starlark.Tuple) (string, error) {
	separator := starlark.String(" ")
	err := starlark.UnpackArgs(name, nil, kwargs, "sep?", &separator)
	var out strings.Builder
	for i := 0; i < len(args) && err == nil; i++ {
		if i > 0 {
			err = m.writeText(&out, separator)
		}
		if err == nil {
			err = m.writeText(&out, args[i])
		}
	}
	return out.String(), err
}
