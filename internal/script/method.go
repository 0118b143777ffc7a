package script

import (
	"errors"
	"fmt"
	"slices"

	"go.starlark.net/starlark"
)

var errUnhashable = errors.New("unhashable")

// object is what this package's simple values have in common.
type object struct{}

func (object) Freeze()               {}
func (object) Truth() starlark.Bool  { return true }
func (object) Hash() (uint32, error) { return 0, errUnhashable }

// invoker is a value of this package that has methods.
type invoker interface {
	invoke(m *machine, name string, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error)
}

// method is a metered method with its receiver: an invoker, a string or a list.
type method struct {
	object
	receiver starlark.Value
	name     string
}

// bind returns nil unless name is one of names.
func bind(receiver starlark.Value, name string, names []string) starlark.Value {
	if !slices.Contains(names, name) {
		return nil
	}
	return &method{receiver: receiver, name: name}
}

func (b *method) Name() string { return b.name }
func (b *method) Freeze()      { b.receiver.Freeze() }
func (*method) Type() string   { return "builtin_function_or_method" }

func (b *method) String() string {
	return fmt.Sprintf("<built-in method %s of %s value>", b.name, b.receiver.Type())
}

func (b *method) CallInternal(thread *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	m := machineOf(thread)
	switch receiver := b.receiver.(type) {
	case starlark.String:
		return m.stringMethod(receiver, b.name, args, kwargs)
	case *starlark.List:
		return m.listMethod(receiver, b.name, args, kwargs)
	}
	return b.receiver.(invoker).invoke(m, b.name, args, kwargs)
}

// libraryMethod reports whether one of the library's types has such a method.
func libraryMethod(name string) bool {
	ofString, _ := starlark.String("").Attr(name)
	ofList, _ := new(starlark.List).Attr(name)
	return ofString != nil || ofList != nil
}

// callLibrary calls a method that has been paid for.
func (m *machine) callLibrary(receiver starlark.HasAttrs, name string, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	found, _ := receiver.Attr(name)
	return found.(*starlark.Builtin).CallInternal(&m.thread, args, kwargs)
}

// getattr is the built-in of that name, and the dot before a library's method.
func getattr(m *machine, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	if len(args) < 2 || len(args) > 3 || len(kwargs) > 0 || args[1].Type() != "string" {
		return nil, errors.New("getattr takes a value and a name, and may take a default")
	}
	name := string(args[1].(starlark.String))
	if err := m.spend(2 + len(name)/scanBytes); err != nil {
		return nil, err
	}
	if holder, ok := args[0].(starlark.HasAttrs); ok {
		found, err := holder.Attr(name)
		if _, unmetered := found.(*starlark.Builtin); unmetered {
			return &method{receiver: holder, name: name}, nil
		}
		if found != nil || err != nil {
			return found, err
		}
	}
	if len(args) == 3 {
		return args[2], nil
	}
	return nil, fmt.Errorf("%s has no .%s field or method", args[0].Type(), name)
}
