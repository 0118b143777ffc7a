package query

import (
	"slices"
	"time"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/protocol"
)

const timeLayout = "2006-01-02T15:04:05.000Z"

// appendCommit adds a [protocol.Commit], unless it has nothing for this reader.
func (s *sight) appendCommit(page render.JSON, commit *engine.Commit) render.JSON {
	if s.timeText == nil || s.time != commit.Time {
		s.time, s.timeText = commit.Time, time.UnixMilli(commit.Time).UTC().AppendFormat(s.timeText[:0], timeLayout)
	}
	body := page.Item().Raw(`{"commit":`).Int(commit.Number).Raw(`,"time":"`).Value(s.timeText)
	body = body.Raw(`","provenance":`).Provenance(commit.Author()).Raw(`,"changes":[`)
	empty := len(body)
	for i := range commit.Changes {
		body = s.appendRecordChange(body, &commit.Changes[i])
	}
	if s.view == nil {
		for i := range commit.Changes {
			body = s.appendConflicts(body, &commit.Changes[i])
		}
		body = s.appendOutcome(body, commit)
	}
	if len(body) == empty {
		return body[:len(page)]
	}
	return body.Raw("]}")
}

func begin(body render.JSON, kind protocol.ChangeKind) render.JSON {
	return body.Item().Raw(`{"kind":"`).Raw(string(kind)).Raw(`"`)
}

// classify says what a change to a record is for this reader, or "" if nothing.
func (s *sight) classify(change *engine.Change) protocol.ChangeKind {
	if !change.Written || !s.covers(change.Collection) {
		return ""
	}
	if record := &change.Record; record.Live() && s.sees(change.Collection, change.Entity, record) {
		if s.readsNow(change) {
			return protocol.ChangeRecord
		}
		// A later commit hid it, and will say that it left.
		return ""
	}
	switch before := change.Before(); {
	case before == nil || !s.sees(change.Collection, change.Entity, before):
		return ""
	case change.Record.Deleted:
		return protocol.ChangeDeleted
	default:
		return protocol.ChangeLeft
	}
}

func (s *sight) appendRecordChange(body render.JSON, change *engine.Change) render.JSON {
	switch kind := s.classify(change); kind {
	case "":
		return body
	case protocol.ChangeRecord:
		return begin(body, kind).Member("record").Record(change.Collection, change.Entity, &change.Record, false).Raw("}")
	default:
		return begin(body, kind).Identity(change.Collection, change.Entity, change.Record.Version).Raw("}")
	}
}

func (s *sight) appendConflicts(body render.JSON, change *engine.Change) render.JSON {
	if len(change.Groups) == 0 || !s.mayRead(change.Collection, change.Entity, &change.Record) || !s.readsNow(change) {
		return body
	}
	for i := range change.Groups {
		group := &change.Groups[i]
		body = begin(body, protocol.ChangeConflict).Member("group").GroupStart(change.Collection, change.Entity, group)
		for j := range group.Candidates {
			body = body.Candidate(group.ID, &group.Candidates[j], group.Resolved)
		}
		body = body.GroupEnd().Raw("}")
	}
	return body
}

// appendOutcome adds a mutation's result, or what a command did.
func (s *sight) appendOutcome(body render.JSON, commit *engine.Commit) render.JSON {
	own, audit := commit.Actor == s.Caller.Actor, commit.Audit
	if audit == nil {
		if !own {
			return body
		}
		return begin(body, protocol.ChangeMutation).Member("result").Verdict(engine.Verdict{ID: commit.Mutation.ID, Result: &commit.Result}).Raw("}")
	}
	if audit.Command != "" && (own || s.Caller.Admin || slices.Contains(s.Caller.Roles, protocol.RoleServer)) {
		body = begin(body, protocol.ChangeCommand).Text("name", audit.Command).
			Member("intent").Value(audit.Intent).Optional("result", audit.Output).Raw("}")
	}
	for _, revised := range audit.Revised {
		body = begin(body, protocol.ChangeProjection).Text("capability", revised.Capability).Member("state_revision").Int(revised.Revision).Raw("}")
	}
	return body
}
