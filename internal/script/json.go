package script

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
	"go.starlark.net/starlark"

	"github.com/synodsync/synod/internal/canonical"
	"github.com/synodsync/synod/internal/jsonvalue"
	"github.com/synodsync/synod/protocol"
)

// containerSteps is the price of starting to read or write an object or an array.
const containerSteps = 12

var errTooLarge = fmt.Errorf("has more than %d bytes", protocol.MaxRecordBytes)

func isContainer(raw []byte) bool { return raw[0] == '{' || raw[0] == '[' }

// decode turns valid JSON into a value. An object's members stay as they are
// until they are used.
func (m *machine) decode(raw []byte, frozen bool) (starlark.Value, error) {
	steps := 1 + len(raw)/readBytes
	if isContainer(raw) {
		steps += containerSteps + separators(raw)/2
	}
	if err := m.spend(steps); err != nil {
		return nil, err
	}
	switch raw[0] {
	case 'n':
		return starlark.None, nil
	case 't', 'f':
		return starlark.Bool(raw[0] == 't'), nil
	case '"':
		return starlark.String(jsonvalue.Text(raw)), nil
	case '{':
		return m.decodeObject(raw, frozen)
	case '[':
		return m.decodeArray(raw, frozen)
	}
	return m.readNumber(raw)
}

// separators is about how many values there are, which decides the time that a
// scan takes more than the length does.
func separators(raw []byte) int {
	return bytes.Count(raw, []byte(",")) + bytes.Count(raw, []byte("[")) + bytes.Count(raw, []byte(`":`))
}

func (m *machine) decodeObject(raw []byte, frozen bool) (starlark.Value, error) {
	d := &dict{owner: m, frozen: frozen}
	for name, value := range jsonvalue.Members(raw) {
		if err := m.spend(entrySteps); err != nil {
			return nil, err
		}
		d.link(&entry{id: identity{text: name}, raw: value})
	}
	return d, nil
}

func (m *machine) decodeArray(raw []byte, frozen bool) (starlark.Value, error) {
	var elements []starlark.Value
	for _, item := range jsonvalue.Items(raw) {
		element, err := m.decode(item, frozen)
		if err == nil {
			err = m.spend(2)
		}
		if err != nil {
			return nil, err
		}
		elements = append(elements, element)
	}
	list := starlark.NewList(elements)
	if frozen {
		list.Freeze()
	}
	return list, nil
}

// encode returns v as canonical JSON. An error reads well after the value's name.
func (m *machine) encode(v starlark.Value) ([]byte, error) {
	const usualBytes = 64
	w := writer{machine: m, out: make([]byte, 0, usualBytes), ordered: true}
	if err := w.value(v, 0); err != nil {
		return nil, err
	}
	if w.ordered {
		return w.out, nil
	}
	if err := m.spend(containerSteps + len(w.out)/stepBytes + 3*separators(w.out)); err != nil {
		return nil, err
	}
	return canonical.Value(w.out)
}

type writer struct {
	*machine
	out []byte
	// ordered says that out is known to be canonical as it is.
	ordered bool
}

func (w *writer) value(v starlark.Value, depth int) error {
	if err := w.spend(1); err != nil {
		return err
	}
	switch v := v.(type) {
	case starlark.NoneType:
		return w.write("null")
	case starlark.Bool:
		if v {
			return w.write("true")
		}
		return w.write("false")
	case starlark.String:
		return w.text(string(v))
	case starlark.Int, starlark.Float, *decimal:
		return w.number(v)
	case *starlark.List, starlark.Tuple:
		return w.array(v.(starlark.Indexable), depth+1)
	case *dict:
		return w.object(v, depth+1)
	}
	return fmt.Errorf("holds a %s, which is not JSON", v.Type())
}

// reserve pays for n more bytes.
func (w *writer) reserve(n int) error {
	if len(w.out)+n > protocol.MaxRecordBytes {
		return errTooLarge
	}
	return w.spend(n / stepBytes)
}

func (w *writer) write(text string) error {
	err := w.reserve(len(text))
	if err == nil {
		w.out = append(w.out, text...)
	}
	return err
}

func (w *writer) text(s string) (err error) {
	if err := w.reserve(len(s)); err != nil {
		return err
	}
	before := len(w.out)
	if w.out, err = jsontext.AppendQuote(w.out, s); err != nil {
		return errors.New("holds a string that is not UTF-8")
	}
	if len(w.out) > protocol.MaxRecordBytes {
		return errTooLarge
	}
	// Escapes make it longer than what was paid for.
	return w.spend((len(w.out) - before - len(s)) / stepBytes)
}

func (w *writer) number(v starlark.Value) error {
	if !finite(v) {
		return fmt.Errorf("holds %s, which is not JSON", v)
	}
	text := v.String()
	if _, whole := v.(starlark.Int); whole {
		if widthSteps(v) < numberSteps/2 {
			return w.write(text)
		}
		if len(text) > protocol.MaxNumberChars {
			text = exactValue(v).String()
		}
	}
	exact, err := canonical.Value([]byte(text))
	if err == nil {
		err = w.spend(2 * numberSteps)
	}
	if err != nil {
		return err
	}
	return w.write(string(exact))
}

func (w *writer) array(elements starlark.Indexable, depth int) error {
	if depth > protocol.MaxValueDepth {
		return errNested
	}
	w.out = append(w.out, '[')
	for i := range elements.Len() {
		if i > 0 {
			w.out = append(w.out, ',')
		}
		if err := w.value(elements.Index(i), depth); err != nil {
			return err
		}
	}
	return w.write("]")
}

var errNested = fmt.Errorf("%w, or contains itself", canonical.ErrTooDeep)

func (w *writer) object(d *dict, depth int) error {
	if depth > protocol.MaxValueDepth {
		return errNested
	}
	w.out = append(w.out, '{')
	for e := d.first(); e != nil; e = e.next {
		if e.id.encoded {
			return fmt.Errorf("has a key of type %s, and JSON has only strings", e.original.Type())
		}
		if e.prev != nil {
			w.out = append(w.out, ',')
			w.ordered = w.ordered && inCanonicalOrder(e.prev.id.text, e.id.text)
		}
		if err := w.text(e.id.text); err != nil {
			return err
		}
		w.out = append(w.out, ':')
		if err := w.member(e, depth); err != nil {
			return err
		}
	}
	return w.write("}")
}

func (w *writer) member(e *entry, depth int) error {
	if e.raw == nil {
		return w.value(e.value, depth)
	}
	if err := errors.Join(w.spend(2), w.reserve(len(e.raw))); err != nil {
		return err
	}
	// Here a container may lie deeper than where it came from.
	w.ordered = w.ordered && !isContainer(e.raw)
	w.out = append(w.out, e.raw...)
	return nil
}

// inCanonicalOrder may say no wrongly. Canonical JSON sorts names as UTF-16,
// which agrees with their bytes unless they first differ in a high character.
func inCanonicalOrder(a, b string) bool {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return a[i] < b[i] && a[i] < 0xEE
		}
	}
	return len(a) < len(b)
}
