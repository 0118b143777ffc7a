package script

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"go.starlark.net/starlark"

	"github.com/synodsync/synod/internal/engine"
)

// Budgets, in steps.
const (
	// ScriptSteps is for one call of a command, and for the top-level code of all
	// of an app's scripts together.
	ScriptSteps = 1_000_000
	RuleSteps   = 100_000
)

// Prices. A step stands for one instruction, one element of a list, or:
const (
	// bytes allocated, or charged to a request's work,
	stepBytes = 16
	// bytes of JSON that exist already and are read,
	readBytes = 32
	// or bytes that are only compared, hashed or moved.
	scanBytes = 256
)

// maxDepth bounds the nesting of calls, and of values that are walked. It is
// also what ends the walk of a value that contains itself.
const maxDepth = 100

var (
	errSteps   = errors.New("out of steps")
	errTooDeep = errors.New("a value is nested too deep, or contains itself")
)

// machine is the state of one run.
type machine struct {
	thread starlark.Thread
	budget uint64
	print  func(string)
	// everyRole is an admin's auth.roles, which contains whatever is looked for.
	everyRole *starlark.List
}

const machineKey = "machine"

func machineOf(thread *starlark.Thread) *machine { return thread.Local(machineKey).(*machine) }

// machines lets runs reuse a thread's frames, which are much of a short run's cost.
type machines struct{ pool sync.Pool }

func (p *machines) start(budget uint64) *machine {
	m, _ := p.pool.Get().(*machine)
	if m == nil {
		m = new(machine)
		m.thread.SetLocal(machineKey, m)
	}
	m.budget, m.thread.Steps = budget, 0
	m.thread.SetMaxExecutionSteps(budget + 1)
	m.thread.Uncancel()
	return m
}

// finish adds the run's cost to work, which may be nil.
func (p *machines) finish(m *machine, work *engine.Work) {
	if work != nil {
		work.Spend(int64(m.spent()) * stepBytes)
	}
	m.print, m.everyRole = nil, nil
	p.pool.Put(m)
}

func (m *machine) spent() uint64 { return min(m.thread.Steps, m.budget) }

func (m *machine) exhausted() bool { return m.thread.Steps > m.budget }

func (m *machine) spend(steps int) error {
	if m.thread.Steps += uint64(steps); m.exhausted() {
		return errSteps
	}
	return nil
}

// descend pays for one value of a walk.
func (m *machine) descend(depth, steps int) error {
	if depth > maxDepth {
		return errTooDeep
	}
	return m.spend(steps)
}

// size is the length of a sequence or a string, kept small enough that the
// product of two cannot overflow. No budget covers a longer one.
func size(v starlark.Value) int { return max(0, min(starlark.Len(v), 1<<30)) }

// contain turns a panic of the interpreter into an error. It has some, such as
// for a slice of a range whose step overflows.
func contain(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the interpreter gave up: %v", cause)
	}
}

func (m *machine) call(function starlark.Value, args ...starlark.Value) (result starlark.Value, err error) {
	defer contain(&err)
	return starlark.Call(&m.thread, function, args, nil)
}

// Fault is a mistake in a script or a rule.
type Fault struct {
	// Line counts from 1.
	Line    int
	Message string
}

func (f *Fault) Error() string { return fmt.Sprintf("%d: %s", f.Line, f.Message) }

// maxMessageBytes bounds a message, which may quote any value.
const maxMessageBytes = 1024

// fault places an error at the innermost line of Starlark that was running, or
// else at the given one.
func (m *machine) fault(err error, line int32) *Fault {
	if failed, ok := errors.AsType[*starlark.EvalError](err); ok {
		for _, frame := range failed.CallStack {
			if frame.Pos.Line > 0 {
				line = frame.Pos.Line
			}
		}
	}
	if m.exhausted() {
		return &Fault{Line: int(line), Message: fmt.Sprintf("the script has passed its budget of %d steps", ScriptSteps)}
	}
	return &Fault{Line: int(line), Message: clip(err.Error())}
}

func clip(message string) string {
	if len(message) > maxMessageBytes {
		message = message[:maxMessageBytes-len("…")] + "…"
	}
	return strings.ToValidUTF8(message, "")
}
