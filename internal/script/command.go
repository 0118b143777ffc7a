package script

import (
	"errors"
	"fmt"
	"strings"

	"go.starlark.net/starlark"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/protocol"
)

// Function is a script's function that runs a command.
type Function struct {
	module   *Module
	function *starlark.Function
}

// Host is what an app gives to its scripts. Any member may be left out.
type Host struct {
	// GameCapabilities are those that a script may only read.
	GameCapabilities []string
	// BeginGame is called at most once in a command.
	BeginGame func(*engine.Tx) Play
	Print     func(line string)
}

// Play is the game's part in one command. Its methods take and give JSON, and
// have saved their changes when they return.
type Play interface {
	Spend(cost []byte) error
	Grant(bundle []byte) (outcome []byte, err error)
}

// Run is an [engine.Command]'s Run. Its error is an [*engine.Refusal], or a
// [*protocol.Problem] that names the file and the line.
func (f *Function) Run(host *Host, tx *engine.Tx, intent []byte) ([]byte, error) {
	m := f.module.machines.start(ScriptSteps)
	defer f.module.machines.finish(m, tx.Subject().Work)
	m.print = host.Print
	result, err := f.run(&context{machine: m, host: host, tx: tx}, intent)
	if err == nil {
		return result, nil
	}
	if refusal, ok := errors.AsType[*engine.Refusal](err); ok {
		return nil, refusal
	}
	return nil, protocol.Errorf(protocol.CodeScriptFailed, "%s:%v", f.module.path, m.fault(err, f.function.Position().Line))
}

func (f *Function) run(ctx *context, intent []byte) ([]byte, error) {
	m := ctx.machine
	argument, err := m.decode(orEmptyObject(intent), false)
	if err != nil {
		return nil, err
	}
	value, err := m.call(f.function, ctx, argument)
	if err != nil {
		return nil, err
	}
	if err := ctx.saveStates(); err != nil {
		return nil, err
	}
	if value == starlark.None {
		return []byte("{}"), nil
	}
	result, err := m.encode(value)
	if err != nil {
		return nil, fmt.Errorf("the result of %s %w", f.function.Name(), err)
	}
	return result, nil
}

const maxCodeBytes = 64

func refuse(_ *machine, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var code, message string
	if err := starlark.UnpackArgs("refuse", args, kwargs, "code", &code, "message?", &message); err != nil {
		return nil, err
	}
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./"
	if code == "" || len(code) > maxCodeBytes || strings.Trim(code, allowed) != "" {
		return nil, fmt.Errorf("refuse: a code is 1 to %d letters, digits and _ - . /", maxCodeBytes)
	}
	if message == "" {
		message = "the command was refused"
	}
	return nil, &engine.Refusal{Code: protocol.Code(code), Message: clip(message)}
}
