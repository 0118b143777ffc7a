package engine

import "github.com/synodsync/synod/protocol"

// apply decides by the mutation's kind and the record's state.
func (e *edit) apply() outcome {
	switch kind := e.m.Kind; {
	case kind == protocol.KindCreate && e.before == nil:
		return e.overwrite(true)
	case e.before == nil:
		return outcome{result: rejection(protocol.CodeEntityNotFound, "the record does not exist")}
	case kind == protocol.KindCreate, kind == protocol.KindRestore && !e.before.Deleted:
		return outcome{result: rejection(protocol.CodeEntityExists, "the entity id is taken")}
	case kind == protocol.KindRestore:
		return e.restore()
	case e.before.Deleted:
		return outcome{result: rejection(protocol.CodeEntityDeleted, "the record was deleted")}
	case kind == protocol.KindDelete:
		return e.setDeleted(true)
	case kind == protocol.KindResolve:
		return e.resolve()
	default:
		return e.update()
	}
}

// restore brings a deleted record back: as it was, or with the fields of the
// PUT that revives it.
func (e *edit) restore() outcome {
	switch {
	case e.m.Replica == "":
		return e.overwrite(true)
	case e.before.Purged:
		return outcome{result: rejection(protocol.CodeEntityDeleted, "the record's deletion has been pruned, and its fields with it")}
	default:
		return e.setDeleted(false)
	}
}

func (e *edit) setDeleted(deleted bool) outcome {
	after := *e.before
	after.Version++
	after.Deleted = deleted
	return outcome{result: &Result{Status: protocol.StatusApplied}, after: &after}
}

// overwrite writes the operations whatever the fields' versions. The record
// gets a new version if a field changes, or if it comes to life.
func (e *edit) overwrite(toLife bool) outcome {
	out := outcome{result: &Result{Status: protocol.StatusNoop}}
	if changes := e.before.differing(e.m.Operations); toLife || len(changes) > 0 {
		out.result.Status = protocol.StatusApplied
		out.after = e.before.with(changes, e.origin())
	}
	out.result.Accepted = accept(e.knowledge, e.m.Operations, e.resulting(out))
	return out
}
