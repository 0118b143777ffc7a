package spacetest

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/synodsync/synod/internal/query"
	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/protocol"
)

// Query turns a step that reads into its query.
func (c *Client) Query(line string) *query.Query {
	s := parseStep(c.tb, line)
	defer s.finish()
	q := &query.Query{
		App: c.Spaces.Running().App.Version, Space: c.Space, Caller: c.caller(), Now: c.Now,
		Epoch: s.epoch(), Stale: s.flag("stale"), Origins: s.flag("origins"), Limit: protocol.DefaultPageLimit,
		Cursor: s.option("cursor"), After: s.option("after"), View: s.option("view"),
	}
	if limit := s.optionalNumber("limit"); limit != nil {
		q.Limit = int(*limit)
	}
	if s.flag("on") {
		q.Cursor, q.After = c.cursor, c.next
	}
	for _, option := range slices.Sorted(maps.Keys(s.options)) {
		if name, found := strings.CutPrefix(option, "param."); found {
			q.Params = append(q.Params, query.Param{Name: name, Value: s.option(option)})
		}
	}
	switch s.shift() {
	case "get":
		q.Kind = query.KindRecord
		q.Collection, q.Entity, _ = s.target()
	case "list":
		q.Kind, q.Collection = query.KindRecords, s.shift()
	case "conflicts":
		q.Kind, q.Collection, q.Entity = query.KindConflicts, s.option("collection"), s.option("entity")
	case "receipt":
		q.Kind, q.Name = query.KindReceipt, c.unalias(s.shift())
	case "replica":
		q.Kind, q.Name = query.KindReplica, s.shift()
	case "pull":
		q.Kind = query.KindPull
	case "hints":
		q.Kind, q.Name = query.KindHints, s.option("exclude_own")
	case "projection":
		q.Kind, q.Name = query.KindProjection, s.shift()
	case "spaces":
		q.Kind, q.Name = query.KindSpaces, s.option("prefix")
	}
	return q
}

// Read answers a query. The answer is zero if the replica is too stale for it.
func (s *Shard) Read(q *query.Query) render.Answer {
	s.tb.Helper()
	answer, err := query.Run(s.tb.Context(), s.FSM, s.Spaces, q)
	if errors.Is(err, query.ErrTooStale) {
		return render.Answer{}
	}
	s.must(err)
	return answer
}
