package engine

import (
	"bytes"
	"slices"
	"strings"
)

// commit stores an outcome with its receipt, as the space's next commit.
func (e *edit) commit(out outcome) *Result {
	caller := e.subject.Caller
	commit := &Commit{Actor: caller.Actor, Integration: caller.Integration, Mutation: *e.m, Result: *out.result}
	if out.after != nil || len(out.groups) > 0 {
		commit.Changes = []Change{e.store(out)}
		commit.Mutation.Operations = elide(e.m.Operations, &commit.Changes[0].Record)
	}
	e.append(commit)
	commit.Result.Commit = commit.Number
	e.state.Put(named(TableReceipt, e.m.ID), &Receipt{Commit: commit.Number})
	return &commit.Result
}

// store writes an outcome's record and groups, and describes the change.
func (e *edit) store(out outcome) Change {
	change := newChange(e.m.Collection, e.m.Entity, e.before, e.resulting(out))
	if change.Written {
		e.state.Put(RecordKey(e.m.Collection, e.m.Entity), out.after)
	}
	for _, next := range out.groups {
		e.storeGroup(next)
		change.Groups = append(change.Groups, next.change)
	}
	return change
}

func newChange(collection, entity string, before, after *Record) Change {
	change := Change{Collection: collection, Entity: entity, Record: *after, Written: after != before, WasLive: before.Live()}
	if !change.Written || !change.WasLive {
		return change
	}
	// Both lists are sorted, so one pass pairs them.
	var added []Field
	fields := after.Fields
	for _, old := range before.Fields {
		var value []byte
		for ; len(fields) > 0 && fields[0].Name <= old.Name; fields = fields[1:] {
			if fields[0].Name == old.Name {
				value = fields[0].Value
			} else {
				added = append(added, Field{Name: fields[0].Name})
			}
		}
		if !bytes.Equal(old.Value, value) {
			change.Replaced = append(change.Replaced, old)
		}
	}
	for _, field := range fields {
		added = append(added, Field{Name: field.Name})
	}
	change.Replaced = append(change.Replaced, added...)
	return change
}

// append numbers a commit and adds it to the history.
func (r *run) append(commit *Commit) {
	if r.space.Commit == r.space.Pruned {
		r.space.OldestCommitTime = r.now
	}
	r.space.Commit++
	commit.Number, commit.Time = r.space.Commit, r.now
	size := commit.Bytes()
	r.space.HistoryBytes += size
	r.work.Spend(size)
	r.state.Put(CommitKey(commit.Number), commit)
}

// elide leaves out the values that the record holds, so a commit has each once.
func elide(operations []Operation, record *Record) []Operation {
	operations = slices.Clone(operations)
	for i := range operations {
		if op := &operations[i]; len(op.Value) > 0 && bytes.Equal(op.Value, record.Field(op.Field).Value) {
			op.Value, op.InRecord = nil, true
		}
	}
	return operations
}

// Submitted returns the commit's mutation with all its values.
func (c *Commit) Submitted() Mutation {
	m := c.Mutation
	m.Operations = slices.Clone(m.Operations)
	for i := range m.Operations {
		if op := &m.Operations[i]; op.InRecord {
			op.Value, op.InRecord = c.Changes[0].Record.Field(op.Field).Value, false
		}
	}
	return m
}

// Author returns the commit's provenance.
func (c *Commit) Author() Author {
	return Author{MutationID: c.Mutation.ID, Replica: c.Mutation.Replica, Actor: c.Actor, Integration: c.Integration}
}

// Before returns the fields that the record had before a change that wrote it,
// or nil if it was not live.
func (c *Change) Before() *Record {
	if !c.WasLive {
		return nil
	}
	// The sort is stable, so each replaced field comes before its successor.
	fields := slices.Concat(c.Replaced, c.Record.Fields)
	slices.SortStableFunc(fields, func(a, b Field) int { return strings.Compare(a.Name, b.Name) })
	fields = slices.CompactFunc(fields, func(a, b Field) bool { return a.Name == b.Name })
	return &Record{Fields: fields}
}
