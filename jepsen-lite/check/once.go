package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/synodsync/synod/jepsen-lite/history"
	"github.com/synodsync/synod/protocol"
)

// fate is what a write's replies, taken together, promise.
type fate struct{ committed, refused, doubtful bool }

func (w *write) fate() (f fate) {
	for _, a := range w.attempts {
		switch {
		case a.Outcome == history.Unknown:
			f.doubtful = true
		case a.Outcome == history.Failed:
		case a.result != nil:
			f.committed = f.committed || a.result.Commit > 0 || a.result.Status == protocol.StatusReceiptPruned
		case a.Envelope != nil, a.Problem != nil && a.Problem.Succeeded != nil && *a.Problem.Succeeded:
			f.committed = true
		default:
			f.refused = true
		}
	}
	return f
}

func (e *evidence) exactlyOnce(v *Verdict) {
	var doubtful, replays int
	for _, w := range e.writes {
		replays += checkReplays(v, w)
		if w.fate().doubtful {
			doubtful++
		}
		if !e.Spaces[w.space].Pruned {
			checkEffects(v, w)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(e.Spaces)) {
		space := e.Spaces[name]
		if space.Pruned {
			e.checkCounters(v, name, space)
		}
		for i := range space.Commits {
			if e.author(&space.Commits[i]) == nil {
				v.fail(nil, "%s has a commit that no write accounts for: %s", name, spell(space.Commits[i]))
			}
		}
	}
	v.Checked = fmt.Sprintf("%d writes, %d of them once in doubt, and %d replays", len(e.writes), doubtful, replays)
}

func checkEffects(v *Verdict, w *write) {
	switch f := w.fate(); {
	case len(w.commits) > 1:
		v.fail(w.ops(), "%s was applied %d times, first as commits %d and %d of %s", w.ID, len(w.commits), w.commits[0].Commit, w.commits[1].Commit, w.space)
	case len(w.commits) == 0 && f.committed:
		v.fail(w.ops(), "%s was acknowledged, but is not in the feed of %s", w.ID, w.space)
	case len(w.commits) == 0:
	case f.refused || !f.committed && !f.doubtful:
		v.fail(w.ops(), "%s was said not to be applied, but is commit %d of %s", w.ID, w.commits[0].Commit, w.space)
	default:
		commit := w.commits[0]
		for _, a := range w.attempts {
			reply, _ := a.reply()
			if a.result != nil && reply != "" && reply != spell(resultOf(commit)) || a.Envelope != nil && a.Envelope.MutationID != commit.Provenance.MutationID {
				v.fail(shownBy(a.Op), "the reply to %s differs from its commit: %s", w.ID, spell(commit))
			}
		}
	}
}

// reply spells a verdict without its mark of a replay. It is "" if there was
// none, or if its receipt had been pruned.
func (a attempt) reply() (spelt string, replayed bool) {
	switch {
	case a.Outcome != history.OK:
	case a.result != nil && a.result.Commit > 0:
		result := *a.result
		result.Replayed = false
		return spell(result), a.result.Replayed
	case a.Envelope != nil:
		envelope := *a.Envelope
		envelope.Replayed = false
		return spell(envelope), a.Envelope.Replayed
	case a.Problem != nil && a.Problem.Code != protocol.CodeReceiptPruned:
		problem := *a.Problem
		problem.Replayed = false
		return spell(problem), a.Problem.Replayed
	}
	return "", false
}

func checkReplays(v *Verdict, w *write) (replays int) {
	var first *history.Op
	var original string
	for _, a := range w.attempts {
		reply, replayed := a.reply()
		switch {
		case reply == "":
			continue
		case first == nil:
			first, original = a.Op, reply
		case reply != original:
			v.fail(shownBy(first, a.Op), "%s got two different replies", w.ID)
		case !replayed:
			v.fail(shownBy(first, a.Op), "the second reply to %s is not marked as a replay", w.ID)
		}
		if replayed {
			replays++
		}
	}
	return replays
}

// checkCounters judges a pruned space by its records, each of which has had one
// writer, and has gone up one version with each of its writes.
func (e *evidence) checkCounters(v *Verdict, name string, space *history.Space) {
	last, owners := map[string]*write{}, map[int64]*write{}
	for _, w := range e.writes {
		if w.space != name || !w.fate().committed {
			continue
		}
		last[w.Entity] = w
		for _, a := range w.attempts {
			if a.result == nil || a.result.Commit == 0 {
				continue
			}
			if other := owners[a.result.Commit]; other != nil && other != w {
				v.fail(append(other.ops(), a.Op), "%s and %s were both acknowledged as commit %d of %s", other.ID, w.ID, a.result.Commit, name)
			}
			if owners[a.result.Commit] = w; a.result.Status != protocol.StatusApplied || a.result.Version != w.Base+1 {
				v.fail(w.ops(), "%s should have made version %d", w.ID, w.Base+1)
			}
		}
	}
	var total int64
	for _, record := range space.Records {
		w := last[record.Entity]
		if value := text(record.Fields[history.Field]); w == nil || value != w.ID || record.Version != w.Base+1 {
			v.fail(w.ops(), "%s/%s ended as %s at version %d, which is not its last acknowledged write", name, record.Entity, value, record.Version)
		}
		total += record.Version
	}
	if total != space.Head || len(space.Records) != len(last) {
		v.fail(nil, "%s has %d commits, but its %d writers left %d records with %d versions", name, space.Head, len(last), len(space.Records), total)
	}
}
