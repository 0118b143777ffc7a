package check

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/anishathalye/porcupine"

	"github.com/synodsync/synod/jepsen-lite/history"
	"github.com/synodsync/synod/protocol"
)

// register is a record. It is at version 0 until it is created.
type register struct {
	version int64
	value   string
}

// access is what one request says of a register.
type access struct {
	op *history.Op
	// saw is the state that it found. A write does not learn the value.
	saw register
	// wrote is the state that a successful write left.
	wrote *register
}

func stepRegister(state, input, _ any) (bool, any) {
	now, a := state.(register), input.(access)
	switch {
	case a.op.Kind == history.Read:
		return now == a.saw, now
	case a.wrote == nil:
		return now.version == a.saw.version && now.version != a.op.Writes[0].Base, now
	default:
		return now.version == a.saw.version && a.wrote.version == now.version+1, *a.wrote
	}
}

func (e *evidence) linearizable(v *Verdict) {
	registers, total := map[string][]porcupine.Operation{}, 0
	for _, op := range e.Ops {
		a, tells := e.accessOf(op)
		if !tells {
			continue
		}
		operation := porcupine.Operation{Input: a, Call: int64(op.Start), Return: int64(op.End)}
		if op.Outcome != history.OK {
			operation.Return = math.MaxInt64
		}
		name := op.Space + "/" + op.Entity
		registers[name], total = append(registers[name], operation), total+1
	}
	model := porcupine.Model{Init: func() any { return register{} }, Step: stepRegister}
	for _, name := range slices.Sorted(maps.Keys(registers)) {
		switch result, info := porcupine.CheckOperationsVerbose(model, registers[name], e.limits.Search); result {
		case porcupine.Ok:
		case porcupine.Illegal:
			explain(v, name, registers[name], info)
		default:
			v.fail(nil, "%s: the search for an order did not end within %s", name, e.limits.Search)
		}
	}
	v.Checked = fmt.Sprintf("%d requests on %d registers", total, len(registers))
}

// accessOf reports whether a request says anything of a register. The final feed
// settles whether an unknown write happened, which keeps the search small.
func (e *evidence) accessOf(op *history.Op) (a access, tells bool) {
	a.op = op
	if op.Kind == history.Read {
		if op.Record != nil {
			a.saw = register{op.Record.Version, text(op.Record.Fields[history.Field])}
		}
		return a, op.Outcome == history.OK
	}
	if op.Kind != history.Swap || len(op.Writes) == 0 {
		return a, false
	}
	w, result := e.byID[op.Writes[0].ID], protocol.Result{}
	switch {
	case len(op.Results) > 0:
		result = op.Results[0]
	case op.Outcome == history.OK && op.Problem != nil:
		result.Precondition = op.Problem.Precondition
	case op.Outcome == history.Unknown && len(w.commits) > 0:
		result = resultOf(w.commits[0])
	default:
		return a, false
	}
	if result.Precondition != nil {
		a.saw.version = result.Precondition.Actual
	} else {
		a.saw.version, a.wrote = w.Base, &register{result.Version, w.ID}
	}
	return a, true
}

// explain shows the end of the longest legal order, and the first request to end
// that does not fit after it.
func explain(v *Verdict, name string, all []porcupine.Operation, info porcupine.LinearizationInfo) {
	const shown = 5
	var longest []int
	for _, order := range info.PartialLinearizations()[0] {
		if len(order) > len(longest) {
			longest = order
		}
	}
	var ops []*history.Op
	state, left := any(register{}), slices.Clone(all)
	for _, i := range longest {
		_, state = stepRegister(state, all[i].Input, nil)
		ops, left[i].Input = append(ops, all[i].Input.(access).op), nil
	}
	left = slices.DeleteFunc(left, func(o porcupine.Operation) bool { return o.Input == nil })
	misfit := slices.MinFunc(left, func(a, b porcupine.Operation) int { return cmp.Compare(a.Return, b.Return) }).Input.(access)
	v.fail(append(ops[max(0, len(ops)-shown):], misfit.op), "%s: no order explains request %d, which found version %d after the register had reached version %d",
		name, misfit.op.Index, misfit.saw.version, state.(register).version)
}
