package engine

import (
	"errors"
	"fmt"

	"github.com/synodsync/synod/protocol"
)

// NewItem checks a mutation's shape, fills in its defaults and takes its
// fingerprint. Its values must be canonical already.
func NewItem(m *protocol.Mutation) Item {
	if err := checkShape(m); err != nil {
		return Item{Mutation: Mutation{ID: m.ID}, Fault: err.Error()}
	}
	mutation := Mutation{
		ID: m.ID, Replica: m.Replica, Sequence: m.Sequence,
		Collection: m.Collection, Entity: m.Entity, Kind: m.Kind,
		BaseVersion: m.BaseVersion, DependsOn: m.DependsOn, ExpectedVersion: m.ExpectedVersion,
		Atomic:     m.Atomic == nil || *m.Atomic,
		Resolution: (*Resolution)(m.Resolution),
		Operations: make([]Operation, len(m.Operations)),
	}
	for i, op := range m.Operations {
		mutation.Operations[i] = Operation{Field: op.Field, From: op.From}
		if op.Op == protocol.OpSet {
			mutation.Operations[i].Value = op.Value
		}
	}
	mutation.Fingerprint = mutation.fingerprint()
	return Item{Mutation: mutation}
}

func checkShape(m *protocol.Mutation) error {
	if err := checkIDs(m); err != nil {
		return err
	}
	switch {
	case m.Sequence < 1:
		return errors.New("sequence must be at least 1")
	case m.BaseVersion < 0:
		return errors.New("base_version is negative")
	case m.ExpectedVersion != nil && *m.ExpectedVersion < 0:
		return errors.New("expected_version is negative")
	}
	if err := checkOperations(m.Operations); err != nil {
		return err
	}
	return checkKind(m)
}

func checkIDs(m *protocol.Mutation) error {
	ids := [...][2]string{{"id", m.ID}, {"replica", m.Replica}, {"collection", m.Collection}, {"entity", m.Entity}, {"depends_on", m.DependsOn}}
	required := ids[:]
	if m.DependsOn == "" {
		required = ids[:len(ids)-1]
	}
	for _, id := range required {
		if err := protocol.CheckID(id[1]); err != nil {
			return fmt.Errorf("%s %w", id[0], err)
		}
	}
	return nil
}

func checkOperations(operations []protocol.Operation) error {
	seen := make(map[string]bool)
	for i, op := range operations {
		if err := protocol.CheckID(op.Field); err != nil {
			return fmt.Errorf("operations/%d/field %w", i, err)
		}
		switch {
		case seen[op.Field]:
			return fmt.Errorf("field %q has two operations", op.Field)
		case op.Op != protocol.OpSet && op.Op != protocol.OpUnset:
			return fmt.Errorf("operations/%d/op must be set or unset", i)
		case op.Op == protocol.OpSet && len(op.Value) == 0:
			return fmt.Errorf("the set of field %q has no value", op.Field)
		case op.Op == protocol.OpUnset && len(op.Value) > 0 && string(op.Value) != "null":
			return fmt.Errorf("the unset of field %q has a value", op.Field)
		}
		seen[op.Field] = true
	}
	return nil
}

func checkKind(m *protocol.Mutation) error {
	switch m.Kind {
	case protocol.KindResolve:
		return checkResolution(m)
	case protocol.KindCreate:
		if m.BaseVersion != 0 {
			return errors.New("a create must have base_version 0")
		}
	case protocol.KindDelete, protocol.KindRestore:
		if len(m.Operations) > 0 {
			return fmt.Errorf("a %s has no operations", m.Kind)
		}
	case protocol.KindUpdate:
	default:
		return errors.New("kind must be create, update, delete, resolve or restore")
	}
	if m.Resolution != nil {
		return errors.New("only a resolve has a resolution")
	}
	return nil
}

func checkResolution(m *protocol.Mutation) error {
	switch {
	case len(m.Operations) != 1:
		return errors.New("a resolve has exactly one operation")
	case m.Resolution == nil || len(m.Resolution.Candidates) == 0:
		return errors.New("a resolve needs a resolution that names a candidate")
	case m.Resolution.Revision < 0:
		return errors.New("resolution/revision is negative")
	}
	if err := protocol.CheckID(m.Resolution.Group); err != nil {
		return fmt.Errorf("resolution/group %w", err)
	}
	seen := make(map[string]bool)
	for i, id := range m.Resolution.Candidates {
		if err := protocol.CheckID(id); err != nil {
			return fmt.Errorf("resolution/candidates/%d %w", i, err)
		}
		if seen[id] {
			return fmt.Errorf("the resolution names candidate %q twice", id)
		}
		seen[id] = true
	}
	return nil
}
