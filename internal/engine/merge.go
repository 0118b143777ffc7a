package engine

import (
	"bytes"
	"slices"
	"strings"

	"github.com/synodsync/synod/protocol"
)

// merge sorts the operations of an update by what becomes of them.
type merge struct {
	// clean operations are written, or their field has that value already.
	clean     []Operation
	preserved []Operation
	decisions []Decision
	// rejected is the first field whose policy is to reject.
	rejected string
}

// update applies an update to a live record, field by field.
func (e *edit) update() outcome {
	m := e.merge()
	result := &Result{Decisions: m.decisions}
	switch {
	case m.rejected != "":
		result = rejection(protocol.CodeConflictRejected, "field %q has changed since the base version", m.rejected)
		result.Decisions = m.decisions
		return outcome{result: result}
	case len(m.preserved) > 0 && e.pull:
		result.Status = protocol.StatusPullRequired
		for _, decision := range m.decisions {
			result.Conflicts = append(result.Conflicts, e.conflict(decision.Field, ""))
		}
		return outcome{result: result}
	case len(m.preserved) > 0 && e.m.Atomic:
		result.Status, result.Accepted = protocol.StatusConflict, e.knowledge
		chosen := e.before.with(e.before.differing(e.m.Operations), e.origin())
		return e.preserve(outcome{result: result, chosen: chosen}, m.preserved, m.clean)
	}

	out := outcome{result: result}
	written := e.before.differing(m.clean)
	if len(written) > 0 {
		out.after = e.before.with(written, e.origin())
	}
	result.Accepted = accept(e.knowledge, m.clean, e.resulting(out))
	result.Status = updateStatus(len(written) > 0, len(m.preserved) > 0)
	if len(m.preserved) == 0 {
		return out
	}
	out.chosen = e.before.with(slices.Concat(written, m.preserved), e.origin())
	return e.preserve(out, m.preserved, nil)
}

func updateStatus(written, preserved bool) protocol.Status {
	switch {
	case written && preserved:
		return protocol.StatusPartial
	case preserved:
		return protocol.StatusConflict
	case written:
		return protocol.StatusApplied
	default:
		return protocol.StatusNoop
	}
}

func (e *edit) merge() merge {
	m := merge{clean: make([]Operation, 0, len(e.m.Operations))}
	for _, op := range e.m.Operations {
		field := e.before.Field(op.Field)
		if bytes.Equal(field.Value, op.Value) || field.Version <= max(e.m.BaseVersion, known(e.knowledge, op.Field)) {
			m.clean = append(m.clean, op)
			continue
		}
		policy := e.rules.Policy(op.Field)
		m.decisions = append(m.decisions, Decision{Field: op.Field, Policy: policy})
		switch policy {
		case protocol.PolicyClientWins:
			m.clean = append(m.clean, op)
		case protocol.PolicyPreserve:
			m.preserved = append(m.preserved, op)
		case protocol.PolicyReject:
			if m.rejected == "" {
				m.rejected = op.Field
			}
		case protocol.PolicyServerWins:
		}
	}
	return m
}

func (e *edit) conflict(name, group string) Conflict {
	field := e.before.Field(name)
	return Conflict{Field: name, Group: group, Current: field.Value, CurrentVersion: field.Version}
}

// known returns the version of a field that the knowledge covers, or 0.
func known(knowledge []FieldVersion, field string) int64 {
	i, found := slices.BinarySearchFunc(knowledge, field, func(k FieldVersion, name string) int {
		return strings.Compare(k.Field, name)
	})
	if !found {
		return 0
	}
	return knowledge[i].Version
}

// accept adds the operations' fields, at their versions in record, to the
// inherited knowledge.
func accept(inherited []FieldVersion, operations []Operation, record *Record) []FieldVersion {
	accepted := make([]FieldVersion, 0, len(operations)+len(inherited))
	for _, op := range operations {
		accepted = append(accepted, FieldVersion{Field: op.Field, Version: record.Field(op.Field).Version})
	}
	// A chain that keeps naming new fields must not grow its knowledge for ever.
	crowded := len(inherited) > protocol.MaxRecordFields+maxUnsetFields
	for _, k := range inherited {
		if _, remembered := record.find(k.Field); remembered || !crowded {
			accepted = append(accepted, k)
		}
	}
	slices.SortStableFunc(accepted, func(a, b FieldVersion) int { return strings.Compare(a.Field, b.Field) })
	return slices.CompactFunc(accepted, func(a, b FieldVersion) bool { return a.Field == b.Field })
}
