package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/synodsync/synod/jepsen-lite/history"
	"github.com/synodsync/synod/protocol"
)

// mirror is the state that a follower builds from its pages.
type mirror struct {
	last    *history.Op
	through int64
	// syncing says that the pages of a first sync are still coming.
	syncing bool
	records map[string]protocol.Record
}

func (e *evidence) feeds(v *Verdict) {
	var pages, followers int
	for _, name := range slices.Sorted(maps.Keys(e.Spaces)) {
		space := e.Spaces[name]
		checkFinalFeed(v, name, space)
		ops := slices.DeleteFunc(slices.Clone(e.Ops), func(op *history.Op) bool { return op.Space != name })
		checkFreshness(v, ops)
		ops = slices.DeleteFunc(ops, func(op *history.Op) bool { return op.Page == nil })
		checkSameCommits(v, space, ops)

		mirrors := map[string]*mirror{}
		for _, op := range ops {
			if mirrors[op.Client] == nil || op.Fresh {
				mirrors[op.Client] = &mirror{syncing: op.Fresh, records: map[string]protocol.Record{}}
			}
			mirrors[op.Client].take(v, op)
		}
		for _, client := range slices.Sorted(maps.Keys(mirrors)) {
			// That each gets to the head is a matter of recovery.
			if m := mirrors[client]; m.through == space.Head && !m.holds(space.Records) {
				v.fail(shownBy(m.last), "%s has followed %s to its end, but has other records than the server", client, name)
			}
		}
		pages, followers = pages+len(ops), followers+len(mirrors)
	}
	v.Checked = fmt.Sprintf("%d pages read by %d followers", pages, followers)
}

func checkFinalFeed(v *Verdict, name string, space *history.Space) {
	if !space.Pruned && int64(len(space.Commits)) != space.Head {
		v.fail(nil, "%s is at commit %d, but its feed has %d", name, space.Head, len(space.Commits))
	}
	for i, commit := range space.Commits {
		if commit.Commit != int64(i)+1 {
			v.fail(nil, "%s has commit %d in place of %d", name, commit.Commit, i+1)
			return
		}
		if i > 0 && commit.Time.Before(space.Commits[i-1].Time) {
			v.fail(nil, "time runs backwards at commit %d of %s", commit.Commit, name)
		}
	}
}

// checkFreshness holds a pull with a quorum to all that anyone had seen before it.
func checkFreshness(v *Verdict, ops []*history.Op) {
	var seen []sighting
	for _, op := range ops {
		for _, result := range op.Results {
			seen = append(seen, sighting{op, result.Commit})
		}
		if op.Page != nil {
			seen = append(seen, sighting{op, op.Page.Through})
		}
	}
	mark := newWatermark(seen)
	for _, op := range ops {
		if known := mark.before(op.Start); op.Page != nil && !op.Stale && !op.Page.More && op.Page.Through < known.number {
			v.fail(shownBy(known.op, op), "%s was told that %s ends at commit %d, after commit %d had been seen", op.Client, op.Space, op.Page.Through, known.number)
		}
	}
}

func checkSameCommits(v *Verdict, space *history.Space, pulls []*history.Op) {
	type version struct {
		spelt string
		op    *history.Op
	}
	first := map[int64]version{}
	for _, commit := range space.Commits {
		first[commit.Commit] = version{spelt: spell(commit)}
	}
	for _, op := range pulls {
		if op.Page.Through > space.Head {
			v.fail(shownBy(op), "%s saw commit %d of %s, which ended at %d", op.Client, op.Page.Through, op.Space, space.Head)
		}
		for _, commit := range op.Page.Commits {
			known, spelt := first[commit.Commit], spell(commit)
			if known.spelt == "" {
				first[commit.Commit] = version{spelt, op}
			} else if known.spelt != spelt {
				v.fail(shownBy(known.op, op), "commit %d of %s is %s on %s, but %s elsewhere", commit.Commit, op.Space, spelt, op.Node, known.spelt)
				break
			}
		}
	}
}

func (m *mirror) take(v *Verdict, op *history.Op) {
	page := op.Page
	for _, record := range page.Records {
		m.keep(record)
	}
	if m.syncing {
		m.syncing, m.through = page.More && page.Through == 0, page.Through
	}
	// Followers see every commit, so none may be left out.
	for _, commit := range page.Commits {
		if commit.Commit != m.through+1 {
			v.fail(shownBy(m.last, op), "%s got commit %d of %s after commit %d", op.Client, commit.Commit, op.Space, m.through)
		}
		m.through = commit.Commit
		if change := changeOf(&commit, protocol.ChangeRecord); change != nil {
			m.keep(*change.Record)
		}
	}
	if page.Through != m.through {
		v.fail(shownBy(m.last, op), "%s was brought to commit %d of %s, but has had commit %d", op.Client, page.Through, op.Space, m.through)
	}
	m.last, m.through = op, page.Through
}

func (m *mirror) keep(record protocol.Record) {
	if record.Version > m.records[record.Entity].Version {
		m.records[record.Entity] = record
	}
}

func (m *mirror) holds(records []protocol.Record) bool {
	return len(records) == len(m.records) &&
		!slices.ContainsFunc(records, func(record protocol.Record) bool { return spell(record) != spell(m.records[record.Entity]) })
}
