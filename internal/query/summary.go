package query

import (
	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/protocol"
)

// summary applies no read rule, so it is for admins only.
func (r *reader) summary() render.Answer {
	summary := protocol.Summary{History: protocol.History{Epoch: r.epoch(), Commit: r.space.Commit, Pruned: r.space.Pruned}}
	for collection := range r.rows.Collections(r.After) {
		if len(summary.Collections) == r.Limit {
			summary.Next = summary.Collections[r.Limit-1]
			break
		}
		summary.Collections = append(summary.Collections, collection)
	}
	return render.Encode(summary)
}
