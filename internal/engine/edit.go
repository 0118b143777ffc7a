package engine

import (
	"fmt"

	"github.com/synodsync/synod/protocol"
)

// edit is one mutation meeting its record. Judging it writes nothing, so a
// refusal at any step has nothing to undo.
type edit struct {
	*run
	m       *Mutation
	rules   Collection
	subject Subject
	// before is nil if the record is absent.
	before *Record
	// knowledge is what the mutation's dependency accepted.
	knowledge []FieldVersion

	pull, replicaPruned bool
}

// outcome is what an edit will do if it is committed.
type outcome struct {
	result *Result
	// after is the record's next version, or nil if it stays as it is.
	after *Record
	// chosen is the record as it would be if what was preserved were chosen.
	chosen *Record
	groups []groupEdit
}

func (r *run) newEdit(m *Mutation, caller *Caller) edit {
	e := edit{
		run: r, m: m,
		rules:   r.env.Rules.Collection(m.Collection),
		subject: Subject{Space: r.request.Space, Entity: m.Entity, Caller: caller, Work: &r.work},
		before:  GetRecord(r.state, m.Collection, m.Entity),
	}
	r.work.Spend(e.before.bytes())
	return e
}

// judge checks permission, then runs the given checks, applies the mutation and
// holds the outcome to the write rule and the schema.
func (e *edit) judge(checks ...func() *Result) outcome {
	if refused := e.checkPermission(); refused != nil {
		return outcome{result: refused}
	}
	var out outcome
	for _, check := range checks {
		if out.result = check(); out.result != nil {
			break
		}
	}
	if out.result == nil {
		out = e.apply()
	}
	if out.result.Final() && !out.result.Refused() {
		if refused := e.checkOutcome(out); refused != nil {
			out = outcome{result: refused}
		}
	}
	out.result.Version = e.resulting(out).version()
	return out
}

func (e *edit) resulting(out outcome) *Record {
	if out.after != nil {
		return out.after
	}
	return e.before
}

func (e *edit) checkPermission() *Result {
	if e.rules == nil {
		return rejection(protocol.CodeUnknownCollection, "the app has no collection %q", e.m.Collection)
	}
	// A purged record has no fields left to judge, or to reveal.
	if e.before != nil && !e.before.Purged && !MayRead(e.rules, e.subject, e.before) {
		return rejection(protocol.CodeForbidden, "the record is not yours to read")
	}
	return nil
}

func (e *edit) checkPrecondition() *Result {
	if expected := e.m.ExpectedVersion; expected != nil && *expected != e.before.version() {
		return mismatch(*expected, e.before.version())
	}
	return nil
}

func mismatch(expected, actual int64) *Result {
	result := refusal(protocol.StatusPreconditionFailed, protocol.CodeRevisionMismatch, "the record is at version %d, not %d", actual, expected)
	result.Precondition = &Precondition{Expected: expected, Actual: actual}
	return result
}

func (e *edit) checkBase() *Result {
	if e.m.BaseVersion > e.before.version() {
		return refusal(protocol.StatusInvalidRequest, protocol.CodeFutureBase,
			"base_version is %d, but the record is at version %d", e.m.BaseVersion, e.before.version())
	}
	return nil
}

// checkDependency also takes over the dependency's knowledge.
func (e *edit) checkDependency() *Result {
	m := e.m
	if m.DependsOn == "" {
		return nil
	}
	dependency := e.receipt(m.DependsOn)
	if dependency == nil && e.replicaPruned {
		return nil
	}
	if dependency == nil || dependency.Mutation.Replica != m.Replica ||
		dependency.Mutation.Collection != m.Collection || dependency.Mutation.Entity != m.Entity {
		return refusal(protocol.StatusInvalidRequest, protocol.CodeInvalidDependency,
			"%q is not an earlier mutation of this replica and record", m.DependsOn)
	}
	e.knowledge = dependency.Result.Accepted
	return nil
}

// checkOutcome holds the resulting record, and the one that choosing the
// preserved values would give, to the write rule and the schema.
func (e *edit) checkOutcome(out outcome) *Result {
	if e.m.Kind == protocol.KindDelete {
		return e.checkWriteRule(nil)
	}
	for _, record := range [...]*Record{e.resulting(out), out.chosen} {
		if record == nil {
			continue
		}
		if refused := e.checkWriteRule(record); refused != nil {
			return refused
		}
		if refused := e.checkSchema(record); refused != nil {
			return refused
		}
	}
	return nil
}

func (e *edit) checkWriteRule(after *Record) *Result {
	if e.subject.Caller.Admin || e.rules.Writable(e.subject, e.m.Kind, e.before, after) {
		return nil
	}
	return rejection(protocol.CodeForbidden, "the write rule of %q does not allow this", e.m.Collection)
}

func (e *edit) checkSchema(record *Record) *Result {
	var violations []Violation
	switch fields, size := record.measure(); {
	case fields > protocol.MaxRecordFields:
		violations = []Violation{{Message: fmt.Sprintf("the record would have %d fields, and the limit is %d", fields, protocol.MaxRecordFields)}}
	case size > protocol.MaxRecordBytes:
		violations = []Violation{{Message: fmt.Sprintf("the record would have %d bytes, and the limit is %d", size, protocol.MaxRecordBytes)}}
	default:
		violations = e.rules.Validate(record, &e.work)
	}
	if len(violations) == 0 {
		return nil
	}
	result := refusal(protocol.StatusValidationFailed, protocol.CodeInvalidEntityState, "%s", violations[0].Message)
	result.Violations = violations
	return result
}

// origin describes this edit as the maker of the record's next version.
func (e *edit) origin() Origin {
	caller := e.subject.Caller
	return Origin{
		Version: e.before.version() + 1, Commit: e.space.Commit + 1, BaseVersion: e.m.BaseVersion,
		Author: Author{MutationID: e.m.ID, Replica: e.m.Replica, Actor: caller.Actor, Integration: caller.Integration},
	}
}
