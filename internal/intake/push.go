package intake

import (
	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/protocol"
)

// Push reads the body of a push, as a request that has no space or caller yet.
func Push(body []byte) (request engine.Request, problem *protocol.Problem) {
	push := new(engine.Push)
	request.Push = push
	problem = read(body, func(r *reader) {
		for name := range r.members() {
			switch string(name) {
			case "epoch":
				request.Epoch = r.optionalInteger()
			case "on_conflict":
				push.Pull = r.onConflict() == protocol.OnConflictPull
			case "mutations":
				push.Items = r.mutations()
			default:
				r.unknown()
			}
		}
		if push.Items == nil {
			r.fail(protocol.CodeInvalidRequest, "has no list of mutations")
		}
	})
	return request, problem
}

func (r *reader) onConflict() protocol.OnConflict {
	choice := protocol.OnConflict(r.text())
	if choice != "" && choice != protocol.OnConflictResolve && choice != protocol.OnConflictPull {
		r.fail(protocol.CodeInvalidRequest, "must be resolve or pull")
	}
	return choice
}

func (r *reader) mutations() []engine.Item {
	if !r.expect('[') {
		return nil
	}
	items := []engine.Item{}
	var m protocol.Mutation
	for i := range r.items() {
		if i == protocol.MaxPushMutations {
			r.problem = protocol.Errorf(protocol.CodeTooLarge, "a push may have at most %d mutations", protocol.MaxPushMutations)
			break
		}
		m = protocol.Mutation{Operations: m.Operations[:0]}
		r.mutation(&m)
		items = append(items, engine.NewItem(&m))
	}
	return items
}

func (r *reader) mutation(m *protocol.Mutation) {
	for name := range r.members() {
		switch string(name) {
		case "id":
			m.ID = r.text()
		case "replica":
			m.Replica = r.text()
		case "sequence":
			m.Sequence = r.integer()
		case "collection":
			m.Collection = r.text()
		case "entity":
			m.Entity = r.text()
		case "kind":
			m.Kind = protocol.Kind(r.text())
		case "base_version":
			m.BaseVersion = r.integer()
		case "operations":
			m.Operations = r.operations(m.Operations)
		case "depends_on":
			m.DependsOn = r.text()
		case "expected_version":
			m.ExpectedVersion = r.optionalInteger()
		case "atomic":
			m.Atomic = r.optionalBoolean()
		case "resolution":
			m.Resolution = r.resolution()
		default:
			r.unknown()
		}
	}
}

func (r *reader) operations(operations []protocol.Operation) []protocol.Operation {
	for range r.items() {
		op := r.operation()
		// One with no field spoils the mutation, so those after it need no memory.
		if n := len(operations); n == 0 || operations[n-1].Field != "" {
			operations = append(operations, op)
		}
	}
	return operations
}

func (r *reader) operation() (op protocol.Operation) {
	for name := range r.members() {
		switch string(name) {
		case "op":
			op.Op = protocol.Op(r.text())
		case "field":
			op.Field = r.text()
		case "value":
			op.Value = r.value()
		case "from":
			op.From = r.value()
		default:
			r.unknown()
		}
	}
	return op
}

func (r *reader) resolution() *protocol.Resolution {
	if !r.expect('{') {
		return nil
	}
	resolution := new(protocol.Resolution)
	for name := range r.members() {
		switch string(name) {
		case "group":
			resolution.Group = r.text()
		case "revision":
			resolution.Revision = r.integer()
		case "candidates":
			for range r.items() {
				resolution.Candidates = append(resolution.Candidates, r.text())
				r.count(len(resolution.Candidates), "candidates")
			}
		default:
			r.unknown()
		}
	}
	return resolution
}
