package engine

import (
	"slices"
	"strconv"

	"github.com/synodsync/synod/protocol"
)

// maxMembers bounds a group that is resolved in part again and again. Past it,
// the group forgets its oldest resolved candidates.
const maxMembers = 2 * protocol.MaxOpenCandidates

// groupEdit is the next revision of a group, and how it got there.
type groupEdit struct {
	group  *Group
	change GroupChange
	// dropped are the members whose candidates need not be kept any more.
	dropped []Member
}

// CandidateID is the public name of the candidate that a commit gave a group.
func CandidateID(group string, commit int64) string {
	const randomTail = 12
	return group[len(group)-randomTail:] + "-" + strconv.FormatInt(commit, 10)
}

// preserve adds the operations to their fields' groups as candidates.
func (e *edit) preserve(out outcome, operations, held []Operation) outcome {
	var added int64
	for _, op := range operations {
		proposal := Candidate{Origin: e.origin(), Value: op.Value, Held: held}
		added += proposal.bytes()
		if added > protocol.MaxGroupBytes {
			return outcome{result: rejection(protocol.CodeTooManyCandidates,
				"the mutation's candidates would take more than %d bytes", protocol.MaxGroupBytes)}
		}
		next := e.extend(op.Field, proposal)
		if !next.fit() {
			return outcome{result: rejection(protocol.CodeTooManyCandidates,
				"the conflict on %q is full: it may hold %d open candidates and %d bytes", op.Field, protocol.MaxOpenCandidates, protocol.MaxGroupBytes)}
		}
		out.groups = append(out.groups, next)
		out.result.Conflicts = append(out.result.Conflicts, e.conflict(op.Field, next.group.ID))
	}
	return out
}

// revise starts the next revision of a field's open group. It has no ID if the
// field has no open group.
func (e *edit) revise(field string) groupEdit {
	var group Group
	if open := get[Group](e.state, GroupKey(e.m.Collection, e.m.Entity, field)); open != nil {
		group = *open
		group.Members = slices.Clone(open.Members)
		e.work.Spend(rowBytes * int64(len(group.Members)))
	}
	group.Revision++
	return groupEdit{group: &group, change: GroupChange{ID: group.ID, Field: field, Revision: group.Revision, Open: true}}
}

// extend adds a proposal to a field's group, after the field's current value.
func (e *edit) extend(field string, proposal Candidate) groupEdit {
	next := e.revise(field)
	if next.group.ID == "" {
		next.group.ID = e.newID()
		next.change.ID = next.group.ID
	}
	current := e.before.Field(field)
	if _, remembered := e.before.find(field); remembered {
		origin := e.before.Origin(current.Version)
		if !slices.ContainsFunc(next.group.Members, func(m Member) bool { return m.Commit == origin.Commit }) {
			next.add(Candidate{Origin: *origin, Value: current.Value})
		}
	}
	next.add(proposal)
	return next
}

func (g *groupEdit) add(candidate Candidate) {
	g.group.Members = append(g.group.Members, Member{Commit: candidate.Origin.Commit, Bytes: candidate.bytes()})
	g.change.Candidates = append(g.change.Candidates, candidate)
}

// fit drops resolved candidates while the group is past its limits, and
// reports whether the open ones are within them.
func (g *groupEdit) fit() bool {
	var open, size int64
	for _, member := range g.group.Members {
		size += member.Bytes
		if !member.Resolved {
			open++
		}
	}
	count := len(g.group.Members)
	g.group.Members = slices.DeleteFunc(g.group.Members, func(member Member) bool {
		if !member.Resolved || count <= maxMembers && size <= protocol.MaxGroupBytes {
			return false
		}
		count, size = count-1, size-member.Bytes
		g.dropped = append(g.dropped, member)
		return true
	})
	return open <= protocol.MaxOpenCandidates && size <= protocol.MaxGroupBytes
}

// resolve closes the named candidates and writes the chosen value.
func (e *edit) resolve() outcome {
	next := e.revise(e.m.Operations[0].Field)
	if refused := e.checkGroup(next); refused != nil {
		return outcome{result: refused}
	}
	group := next.group
	open := make(map[string]*Member, len(group.Members))
	for i := range group.Members {
		if member := &group.Members[i]; !member.Resolved {
			open[CandidateID(group.ID, member.Commit)] = member
		}
	}
	for _, id := range e.m.Resolution.Candidates {
		member := open[id]
		if member == nil {
			return outcome{result: rejection(protocol.CodeInvalidCandidate, "the group has no open candidate %q", id)}
		}
		member.Resolved = true
		e.work.Spend(member.Bytes)
		next.change.Candidates = append(next.change.Candidates, *GetCandidate(e.state, group.ID, *member))
	}
	next.change.Resolved = true
	if len(next.change.Candidates) == len(open) {
		next.change.Open, next.dropped = false, group.Members
	}
	out := e.overwrite(false)
	out.groups = []groupEdit{next}
	return out
}

func (e *edit) checkGroup(next groupEdit) *Result {
	m, resolution := e.m, e.m.Resolution
	if next.group.ID != resolution.Group {
		closed := get[ClosedGroup](e.state, named(TableClosedGroup, resolution.Group))
		if closed == nil || *closed != (ClosedGroup{Collection: m.Collection, Entity: m.Entity, Field: next.change.Field}) {
			return rejection(protocol.CodeInvalidConflictGroup, "field %q of this record has no conflict %q", next.change.Field, resolution.Group)
		}
		return rejection(protocol.CodeStaleResolution, "the conflict is resolved already")
	}
	if m.BaseVersion != e.before.Version {
		return rejection(protocol.CodeStaleResolution, "the record is at version %d, not %d", e.before.Version, m.BaseVersion)
	}
	if revision := next.group.Revision - 1; resolution.Revision != revision {
		return rejection(protocol.CodeStaleResolution, "the conflict is at revision %d, not %d", revision, resolution.Revision)
	}
	return nil
}

func (e *edit) storeGroup(next groupEdit) {
	group, change := next.group, next.change
	if !change.Resolved {
		for i := range change.Candidates {
			candidate := &change.Candidates[i]
			e.state.Put(candidateKey(group.ID, candidate.Origin.Commit), candidate)
		}
	}
	for _, member := range next.dropped {
		e.state.Delete(candidateKey(group.ID, member.Commit))
	}
	key := GroupKey(e.m.Collection, e.m.Entity, change.Field)
	if change.Open {
		e.state.Put(key, group)
		return
	}
	e.state.Delete(key)
	e.state.Put(named(TableClosedGroup, group.ID), &ClosedGroup{Collection: e.m.Collection, Entity: e.m.Entity, Field: change.Field})
}
