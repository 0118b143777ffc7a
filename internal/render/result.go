package render

import (
	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/protocol"
)

// Verdict adds a [protocol.Result].
func (j JSON) Verdict(v engine.Verdict) JSON {
	r := v.Result
	j = j.Raw(`{"id":`).String(v.ID).Raw(`,"status":"`).Raw(string(r.Status)).Raw(`","replayed":`).Bool(v.Replayed)
	switch {
	case r.Final():
		if r.Commit > 0 {
			j = j.Member("commit").Int(r.Commit)
		}
		fallthrough
	case r.Status == protocol.StatusPullRequired:
		j = j.Member("acknowledged").Int(r.Acknowledged).Member("version").Int(r.Version)
	case r.Status == protocol.StatusReceiptPruned, r.Status == protocol.StatusMutationGap:
		j = j.Member("acknowledged").Int(r.Acknowledged)
	}
	j = j.Text("reason", string(r.Reason)).Text("message", r.Message)
	if len(r.Accepted) > 0 {
		j = j.Member("accepted").Raw("{")
		for _, accepted := range r.Accepted {
			j = j.Key(accepted.Field).Int(accepted.Version)
		}
		j = j.Raw("}")
	}
	if len(r.Decisions) > 0 {
		j = j.Member("decisions").Raw("{")
		for _, decision := range r.Decisions {
			j = j.Key(decision.Field).String(string(decision.Policy))
		}
		j = j.Raw("}")
	}
	j = list(j, "conflicts", r.Conflicts, JSON.conflict)
	if p := r.Precondition; p != nil {
		j = j.Member("precondition").Raw(`{"expected":`).Int(p.Expected).Member("actual").Int(p.Actual).Raw("}")
	}
	return list(j, "violations", r.Violations, JSON.violation).Raw("}")
}

func (j JSON) conflict(c *engine.Conflict) JSON {
	return j.Raw("{").Text("field", c.Field).Text("group", c.Group).
		Optional("current", c.Current).Member("current_version").Int(c.CurrentVersion).Raw("}")
}

func (j JSON) violation(v *engine.Violation) JSON {
	return j.Raw(`{"path":`).String(v.Path).Text("message", v.Message).Raw("}")
}

// Receipt adds a [protocol.Receipt].
func (j JSON) Receipt(commit *engine.Commit) JSON {
	m := commit.Submitted()
	return j.Raw(`{"mutation":`).mutation(&m).
		Member("result").Verdict(engine.Verdict{ID: m.ID, Result: &commit.Result}).
		Member("provenance").Provenance(commit.Author()).Raw("}")
}

func (j JSON) mutation(m *engine.Mutation) JSON {
	j = j.Raw("{").Text("id", m.ID)
	if m.Replica != "" {
		j = j.Text("replica", m.Replica).Member("sequence").Int(m.Sequence)
	}
	j = j.Text("collection", m.Collection).Text("entity", m.Entity).Text("kind", string(m.Kind)).Member("base_version").Int(m.BaseVersion)
	j = list(j, "operations", m.Operations, JSON.operation).Text("depends_on", m.DependsOn)
	if m.ExpectedVersion != nil {
		j = j.Member("expected_version").Int(*m.ExpectedVersion)
	}
	j = j.Member("atomic").Bool(m.Atomic)
	if r := m.Resolution; r != nil {
		j = j.Member("resolution").Raw("{").Text("group", r.Group).Member("revision").Int(r.Revision)
		j = list(j, "candidates", r.Candidates, func(j JSON, id *string) JSON { return j.String(*id) }).Raw("}")
	}
	return j.Raw("}")
}

func (j JSON) operation(op *engine.Operation) JSON {
	name := protocol.OpSet
	if len(op.Value) == 0 {
		name = protocol.OpUnset
	}
	return j.Raw("{").Text("op", string(name)).Text("field", op.Field).Optional("value", op.Value).Optional("from", op.From).Raw("}")
}
