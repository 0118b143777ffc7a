package query

import (
	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/protocol"
)

func (r *reader) conflicts() (render.Answer, error) {
	after, ok := r.parsePlace(r.After)
	if !ok {
		return render.Answer{}, protocol.Errorf(protocol.CodeInvalidRequest, `after is not the "next" of a page of this space's conflicts`)
	}
	prefix := engine.GroupKey(r.Collection, "", "")
	if r.Collection != "" {
		prefix = engine.GroupKey(r.Collection, r.Entity, "")
	}
	body := render.JSON(`{"groups":[`)
	var group engine.Group
	var end pageEnd
	for at := range r.rows.Scan(prefix, engine.GroupKey(after[0], after[1], after[2]), &group) {
		if r.full(end.items, body) {
			return render.OK(body.Raw("]").Text("next", r.formatPlace(end)).Raw("}")), nil
		}
		// Groups of one record are neighbours, so it is judged once.
		if at[0] != end.at[0] || at[1] != end.at[1] {
			end.shown = (r.Entity == "" || r.Entity == at[1]) && r.isReadable(at[0], at[1])
		}
		r.work.Spend(rowWork)
		if end.at = at; end.shown {
			body = r.appendGroup(body.Item(), at, &group)
			end.items++
		}
	}
	return render.OK(body.Raw("]}")), nil
}

func (r *reader) isReadable(collection, entity string) bool {
	record := r.current(collection, entity)
	return record.Live() && r.mayRead(collection, entity, record)
}

// current returns the record as it is now, or nil.
func (r *reader) current(collection, entity string) *engine.Record {
	record := engine.GetRecord(r.rows, collection, entity)
	if record != nil {
		r.work.Spend(rowWork + int64(record.Msgsize()))
	}
	return record
}

func (r *reader) appendGroup(body render.JSON, at place, group *engine.Group) render.JSON {
	body = body.GroupStart(at[0], at[1], &engine.GroupChange{ID: group.ID, Field: at[2], Revision: group.Revision, Open: true})
	for _, member := range group.Members {
		// It is nil only if the disk failed, which closing the view reports.
		if candidate := engine.GetCandidate(r.rows, group.ID, member); candidate != nil {
			body = body.Candidate(group.ID, candidate, member.Resolved)
		}
	}
	return body.GroupEnd()
}
