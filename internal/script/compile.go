package script

import (
	"errors"
	"fmt"
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// MaxTextBytes bounds a script or a rule.
const MaxTextBytes = 256 << 10

// dialect allows loops and recursion anywhere, since the budget ends them.
func dialect() *syntax.FileOptions {
	return &syntax.FileOptions{While: true, TopLevelControl: true, GlobalReassign: true, Recursion: true}
}

// Compiler compiles the rules and scripts of one app. Its errors are [*Fault].
type Compiler struct {
	machines *machines
	// ruleNames and scriptNames are what each kind of code sees.
	ruleNames, scriptNames starlark.StringDict
	// remaining is the budget left for top-level code.
	remaining uint64
}

// NewCompiler returns a compiler, for use by one goroutine.
func NewCompiler() *Compiler {
	c := &Compiler{machines: new(machines), ruleNames: builtins(), scriptNames: builtins(), remaining: ScriptSteps}
	define(c.scriptNames, "refuse", refuse)
	return c
}

func checkLength(text string) error {
	if len(text) > MaxTextBytes {
		return &Fault{Line: 1, Message: fmt.Sprintf("the code has %d bytes, and the limit is %d", len(text), MaxTextBytes)}
	}
	return nil
}

// program compiles a file that has been rewritten.
func program(file *syntax.File, names starlark.StringDict) (*starlark.Program, error) {
	compiled, err := starlark.FileProgram(file, names.Has)
	if err != nil {
		return nil, syntaxFault(err)
	}
	var fault error
	syntax.Walk(file, func(node syntax.Node) bool {
		if name, ok := node.(*syntax.Ident); ok && fault == nil && unmetered(name) {
			fault = &Fault{Line: int(name.NamePos.Line), Message: name.Name + " is not available"}
		}
		return true
	})
	return compiled, fault
}

// unmetered reports whether a name stands for one of the library's functions.
func unmetered(name *syntax.Ident) bool {
	binding, _ := name.Binding.(*resolve.Binding)
	_, callable := starlark.Universe[name.Name].(starlark.Callable)
	return callable && binding != nil && binding.Scope == resolve.Universal
}

func syntaxFault(err error) *Fault {
	fault := &Fault{Message: err.Error()}
	if parsing, ok := errors.AsType[syntax.Error](err); ok {
		fault = &Fault{Line: int(parsing.Pos.Line), Message: parsing.Msg + hint(parsing.Msg)}
	}
	if list, ok := errors.AsType[resolve.ErrorList](err); ok {
		fault = &Fault{Line: int(list[0].Pos.Line), Message: list[0].Msg}
	}
	return &Fault{Line: max(fault.Line, 1), Message: clip(fault.Message)}
}

// hint says what to write where the parser has met a habit from another language.
func hint(message string) string {
	switch got, _, _ := strings.Cut(message, ","); got {
	case "got import", "got from":
		return "; a script is one file, and imports nothing"
	case "got is":
		return `; Starlark has no "is": write == or !=`
	case "got '|'", "got '&'":
		return `; for || and &&, write "or" and "and"`
	}
	return ""
}
