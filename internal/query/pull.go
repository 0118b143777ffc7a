package query

import (
	"cmp"
	"errors"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/protocol"
)

// firstCommit is the cursor from before a space's first commit.
const firstCommit = "0"

// pull answers with the next page of the feed, or the hint that stands for it.
func (r *reader) pull() (render.Answer, error) {
	s, err := r.newSight()
	if err != nil {
		return render.Answer{}, err
	}
	c, err := s.resume()
	if _, refused := errors.AsType[*protocol.Problem](err); refused && r.Stale {
		// The fault may be this replica's, for not having got as far as the cursor.
		err = ErrTooStale
	}
	// A cursor that a deploy has overtaken is told to reset first.
	if err := cmp.Or(err, s.checkParams()); err != nil {
		return render.Answer{}, err
	}
	c.seen = r.space.Commit

	var answer render.Answer
	switch {
	case r.Kind == KindHints:
		answer = s.hint(&c)
	case r.Cursor == "" || c.place != "":
		answer, err = s.recordsPage(&c)
	default:
		answer = s.commitsPage(&c)
	}
	return answer, err
}

// resume returns the reader's cursor, if the feed can go on from it.
func (s *sight) resume() (cursor, error) {
	c := cursor{epoch: s.epoch(), app: s.App, reader: s.readerSum()}
	switch back, recent := parseRecent(s.Cursor); {
	case recent:
		c.through, c.rules = max(s.space.Commit-back, s.space.Pruned), s.rulesSum()
	case s.Cursor == "":
		c.through, c.rules = s.space.Commit, s.rulesSum()
	case s.Cursor == firstCommit:
		c.rules = s.rulesSum()
	default:
		given, ok := parseCursor(s.Space, s.Cursor)
		if !ok {
			return c, protocol.Errorf(protocol.CodeInvalidCursor, "the cursor is garbled, or belongs to another space")
		}
		if err := s.check(given, c.reader); err != nil {
			return c, err
		}
		c.through, c.rules, c.place = given.through, given.rules, given.place
	}
	if c.through < s.space.Pruned {
		return c, protocol.Reset(protocol.CodeHistoryPruned, "commits up to %d have been pruned, and the cursor is at %d", s.space.Pruned, c.through)
	}
	return c, nil
}

func (s *sight) check(given cursor, reader uint64) error {
	if problem := s.space.CheckEpoch(s.running.App.Epoch, given.epoch); problem != nil {
		return problem
	}
	switch {
	case given.seen > s.space.Commit || given.app > s.App:
		return protocol.Errorf(protocol.CodeInvalidCursor, "the cursor is ahead of the space")
	case given.reader != reader:
		return protocol.Reset(protocol.CodeScopeChanged, "the cursor was made for another view, other parameters or another identity")
	case given.app != s.App && given.rules != s.rulesSum():
		return protocol.Reset(protocol.CodeScopeChanged, "a deploy has changed what this reader sees")
	}
	return nil
}

// recordsPage is one page of a first sync. The commits since its first page
// follow the last, and bring every record to the same moment.
func (s *sight) recordsPage(c *cursor) (render.Answer, error) {
	after, ok := s.parsePlace(c.place)
	if !ok {
		return render.Answer{}, protocol.Errorf(protocol.CodeInvalidCursor, "the cursor is garbled")
	}
	body, end := s.appendRecords(render.JSON(`{"records":[`), s, after)
	if c.place = ""; !end.done {
		c.place = s.formatPlace(end)
	}
	return s.page(body.Raw(`],"commits":[`), c, end.items), nil
}

func (s *sight) commitsPage(c *cursor) render.Answer {
	body, items := render.JSON(`{"records":[],"commits":[`), 0
	s.eachCommit(c, func(commit *engine.Commit) bool {
		before := len(body)
		if body = s.appendCommit(s.roomy(items, body), commit); len(body) > before {
			items++
		}
		return !s.full(items, body)
	})
	return s.page(body, c, items)
}

// eachCommit moves the cursor over the commits after it, until visit says no more.
func (s *sight) eachCommit(c *cursor, visit func(*engine.Commit) bool) {
	if c.through == s.space.Commit {
		return
	}
	var commit engine.Commit
	for range s.rows.Scan(engine.CommitKey(0), engine.CommitKey(c.through), &commit) {
		s.work.Spend(rowWork + commit.Bytes())
		if c.through = commit.Number; !visit(&commit) {
			return
		}
	}
}

func (s *sight) page(body render.JSON, c *cursor, items int) render.Answer {
	through := c.through
	if c.place != "" {
		through = 0
	}
	text, more := c.format(s.Space), c.place != "" || c.through < s.space.Commit
	answer := render.OK(body.Raw("]").Text("cursor", text).Member("through").Int(through).Member("more").Bool(more).Raw("}"))
	answer.Cursor, answer.More, answer.Empty = text, more, items == 0
	return answer
}

// hint names the latest commit after the cursor that changed what the reader sees.
func (s *sight) hint(c *cursor) render.Answer {
	var latest int64
	s.eachCommit(c, func(commit *engine.Commit) bool {
		own := s.Name != "" && commit.Mutation.Replica == s.Name
		for i := 0; i < len(commit.Changes) && !own && latest < commit.Number; i++ {
			if s.classify(&commit.Changes[i]) != "" {
				latest = commit.Number
			}
		}
		return !s.work.Exhausted()
	})
	answer := render.OK(render.JSON(`{"commit":`).Int(latest).Raw("}"))
	answer.Cursor, answer.More, answer.Empty = c.format(s.Space), c.through < s.space.Commit, latest == 0
	return answer
}
