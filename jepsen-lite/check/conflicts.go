package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/synodsync/synod/jepsen-lite/history"
	"github.com/synodsync/synod/protocol"
)

func (e *evidence) conflicts(v *Verdict) {
	var conflicts, resolutions int
	for _, name := range slices.Sorted(maps.Keys(e.Spaces)) {
		space := e.Spaces[name]
		// owed has the values that have met a conflict, and have not been discarded since.
		owed, discarded, versions := map[string]bool{}, map[string]bool{}, map[string]int64{}
		for i := range space.Commits {
			commit := &space.Commits[i]
			w, result := e.author(commit), resultOf(commit)
			if w == nil || w.kind != history.Edit {
				continue
			}
			for _, conflict := range result.Conflicts {
				conflicts++
				owed[w.ID], owed[text(conflict.Current)] = true, true
			}
			if result.Status != protocol.StatusApplied {
				continue
			}
			if w.Base < versions[w.Entity] {
				v.fail(w.ops(), "%s overwrote version %d of %s/%s, having seen only version %d", w.ID, versions[w.Entity], name, w.Entity, w.Base)
			}
			versions[w.Entity] = result.Version
			resolutions += min(1, len(w.Resolves))
			for _, id := range w.Resolves {
				discarded[id] = true
			}
		}
		e.checkCandidates(v, space, owed, discarded)
	}
	v.Checked = fmt.Sprintf("%d conflicts and %d resolutions", conflicts, resolutions)
}

func (e *evidence) checkCandidates(v *Verdict, space *history.Space, owed, discarded map[string]bool) {
	open := map[string]bool{}
	for _, group := range space.Groups {
		for _, candidate := range group.Candidates {
			if id := text(candidate.Value); !candidate.Resolved {
				open[id] = true
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(owed)) {
		if !open[id] && !discarded[id] {
			v.fail(e.byID[id].ops(), "the conflicting value %s is gone, though nobody resolved it", id)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(open)) {
		if !owed[id] || discarded[id] {
			v.fail(e.byID[id].ops(), "%s is an open candidate, though it never conflicted or has been resolved", id)
		}
	}
}
