package engine

import "github.com/synodsync/synod/protocol"

// write carries out a plain write. A refused one makes no commit.
func (r *run) write(w *Write) Reply {
	if w.Key != "" {
		if reply, known := r.replay(w.Key, w.Fingerprint); known {
			return reply
		}
	}
	id := r.newID()
	e, out := r.judgeWrite(id, w, &r.request.Caller)
	result := out.result
	if !result.Refused() {
		result = e.commit(out)
	}
	envelope := &Envelope{ID: id, Result: *result}
	if w.Key != "" {
		r.remember(w.Key, w.Fingerprint, !result.Refused(), envelope)
	}
	return Reply{Envelope: envelope}
}

// judgeWrite turns a plain write into the mutation that a writer who had just
// read the record would send.
func (r *run) judgeWrite(id string, w *Write, caller *Caller) (edit, outcome) {
	m := &Mutation{
		ID: id, Collection: w.Collection, Entity: w.Entity, Kind: protocol.KindUpdate,
		Operations: w.Operations, ExpectedVersion: w.IfVersion, Atomic: true,
	}
	e := r.newEdit(m, caller)
	m.BaseVersion = e.before.version()
	switch {
	case w.Method == MethodDelete:
		m.Kind = protocol.KindDelete
	case w.Method == MethodPatch:
	case e.before == nil:
		m.Kind = protocol.KindCreate
	default:
		m.Operations = replacing(e.before, w.Operations)
		if e.before.Deleted {
			m.Kind = protocol.KindRestore
		}
	}
	out := e.judge(e.checkPrecondition, func() *Result { return e.checkExistence(w) })
	return e, out
}

// replacing adds to operations an unset of each other field of the record.
func replacing(record *Record, operations []Operation) []Operation {
	given := make(map[string]bool, len(operations))
	for _, op := range operations {
		given[op.Field] = true
	}
	for _, field := range record.Fields {
		if len(field.Value) > 0 && !given[field.Name] {
			operations = append(operations, Operation{Field: field.Name})
		}
	}
	return operations
}

func (e *edit) checkExistence(w *Write) *Result {
	switch {
	case w.IfAbsent && e.before.Live():
		return mismatch(0, e.before.Version)
	case w.IfLive && !e.before.Live():
		return refusal(protocol.StatusPreconditionFailed, protocol.CodeRevisionMismatch, "the record does not exist")
	}
	return nil
}
