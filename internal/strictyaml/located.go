package strictyaml

import (
	"fmt"
	"reflect"
)

// Error is a fault on one line of a file.
type Error struct {
	Path    string
	Line    int
	Message string
}

// Errorf returns an [*Error]. Line 0, that of a value left out, becomes 1.
func Errorf(path string, line int, format string, args ...any) error {
	return &Error{Path: path, Line: max(line, 1), Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Message) }

// Located is a value with its line, which is 0 if the file left it out. A list
// or a mapping has the line of its key. It may be the key of a Go map.
type Located[T any] struct {
	Value T
	Line  int
}

// Set reports whether the file has the value.
func (l Located[T]) Set() bool { return l.Line > 0 }

func (l *Located[T]) decode(d decoder, n *node) error {
	l.Line = n.line
	return d.value(n, reflect.ValueOf(&l.Value).Elem())
}

// Map is a mapping in the file's order, so that checks of it are repeatable.
type Map[T any] []Entry[T]

// Entry is one key of a [Map], with the line of the key.
type Entry[T any] struct {
	Key   string
	Line  int
	Value T
}

func (m *Map[T]) decode(d decoder, n *node) error {
	if err := d.expectOrNull(n, kindMapping); err != nil {
		return err
	}
	*m = make(Map[T], len(n.children))
	for i, child := range n.children {
		entry := &(*m)[i]
		entry.Key, entry.Line = child.key, child.keyLine
		if err := d.member(child).value(child, reflect.ValueOf(&entry.Value).Elem()); err != nil {
			return err
		}
	}
	return nil
}

// Scalar is any single value as it was written, where a string takes only text.
type Scalar string

func (s *Scalar) decode(d decoder, n *node) error {
	if !n.scalar() || n.kind == kindNull {
		return d.mismatch(n, "a single value")
	}
	*s = Scalar(n.text)
	return nil
}

// Number is a number of any size and precision, spelled as JSON.
type Number string

func (number *Number) decode(d decoder, n *node) error {
	if n.kind != kindNumber {
		return d.mismatch(n, kindNumber)
	}
	*number = Number(n.json)
	return nil
}
