package script

import (
	"errors"
	"fmt"
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// Module is a script whose top-level code has run, and whose globals are frozen.
type Module struct {
	machines *machines
	path     string
	globals  starlark.StringDict
}

// Module compiles a script and runs its top-level code.
func (c *Compiler) Module(path, text string) (*Module, error) {
	if err := checkLength(text); err != nil {
		return nil, err
	}
	file, err := dialect().Parse(path, text, 0)
	if err != nil {
		return nil, syntaxFault(err)
	}
	var r rewriter
	if file.Stmts = r.statements(file.Stmts); r.fault != nil {
		return nil, r.fault
	}
	compiled, err := program(file, c.scriptNames)
	if err != nil {
		return nil, err
	}

	m := c.machines.start(c.remaining)
	defer c.machines.finish(m, nil)
	globals, err := m.initialise(compiled, c.scriptNames)
	if c.remaining -= m.spent(); err != nil {
		return nil, m.fault(err, lineOfGlobal(file, err))
	}
	return &Module{machines: c.machines, path: path, globals: globals}, nil
}

// unfreezable says which global could not be frozen.
type unfreezable struct {
	name  string
	cause error
}

func (e *unfreezable) Error() string { return fmt.Sprintf("in %s: %v", e.name, e.cause) }

func (m *machine) initialise(compiled *starlark.Program, names starlark.StringDict) (globals starlark.StringDict, err error) {
	defer contain(&err)
	if globals, err = compiled.Init(&m.thread, names); err != nil {
		return nil, err
	}
	for _, name := range globals.Keys() {
		// No function can reach the rewriter's own variables.
		if strings.HasPrefix(name, "$") {
			continue
		}
		if err := m.payForFreeze(globals[name], 0); err != nil {
			return nil, &unfreezable{name: name, cause: err}
		}
		globals[name].Freeze()
	}
	return globals, nil
}

// payForFreeze walks all that Freeze will. Freeze itself would never finish on a
// closure that refers to itself, or on tuples that share their parts.
func (m *machine) payForFreeze(v starlark.Value, depth int) error {
	err := m.descend(depth, 1)
	visit := func(part starlark.Value) {
		if err == nil && part != nil {
			err = m.payForFreeze(part, depth+1)
		}
	}
	switch v := v.(type) {
	case *starlark.List, starlark.Tuple:
		for i, sequence := 0, v.(starlark.Indexable); i < sequence.Len() && err == nil; i++ {
			visit(sequence.Index(i))
		}
	case *dict:
		for e := v.first(); e != nil && err == nil; e = e.next {
			visit(e.value)
		}
	case *method:
		visit(v.receiver)
	case *starlark.Function:
		for i := range v.NumParams() {
			visit(v.ParamDefault(i))
		}
		for i := range v.NumFreeVars() {
			_, captured := v.FreeVar(i)
			visit(captured)
		}
	}
	return err
}

// lineOfGlobal returns the line that first sets the global that err is about, or 1.
func lineOfGlobal(file *syntax.File, err error) int32 {
	if failed, ok := errors.AsType[*unfreezable](err); ok {
		for _, global := range file.Module.(*resolve.Module).Globals {
			if global.First.Name == failed.name {
				return global.First.NamePos.Line
			}
		}
	}
	return 1
}

// Function returns the named function, if it can be a command.
func (mod *Module) Function(name string) (*Function, error) {
	function, ok := mod.globals[name].(*starlark.Function)
	if !ok {
		return nil, fmt.Errorf("%s has no function %q", mod.path, name)
	}
	if !takesTwo(function) {
		return nil, fmt.Errorf("%s in %s must take (ctx, intent)", name, mod.path)
	}
	return &Function{module: mod, function: function}, nil
}

func takesTwo(function *starlark.Function) bool {
	named := function.NumParams()
	for _, rest := range []bool{function.HasVarargs(), function.HasKwargs()} {
		if rest {
			named--
		}
	}
	positional := named - function.NumKwonlyParams()
	for i := min(2, positional); i < named; i++ {
		if function.ParamDefault(i) == nil {
			return false
		}
	}
	return positional >= 2 || function.HasVarargs()
}
