package check

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/jepsen-lite/history"
	"github.com/synodsync/synod/protocol"
)

// evidence is a history, with each write matched to the commits that it made.
type evidence struct {
	*history.History
	limits Limits
	writes []*write
	byID   map[string]*write
}

// write is all that is known of one write.
type write struct {
	history.Write
	kind     history.Kind
	space    string
	attempts []attempt
	// commits are those of the final feed that it made.
	commits []*protocol.Commit
}

// attempt is one sending of a write. result is nil unless the reply had one.
type attempt struct {
	*history.Op
	result *protocol.Result
}

func newEvidence(h *history.History, limits Limits) *evidence {
	e := &evidence{History: h, limits: limits, byID: map[string]*write{}}
	for _, op := range h.Ops {
		for i, sent := range op.Writes {
			w := e.byID[sent.ID]
			if w == nil {
				w = &write{Write: sent, kind: op.Kind, space: op.Space}
				e.byID[sent.ID], e.writes = w, append(e.writes, w)
			}
			a := attempt{Op: op}
			if i < len(op.Results) {
				a.result = &op.Results[i]
			}
			w.attempts = append(w.attempts, a)
		}
	}
	for _, space := range h.Spaces {
		for i := range space.Commits {
			if w := e.author(&space.Commits[i]); w != nil {
				w.commits = append(w.commits, &space.Commits[i])
			}
		}
	}
	return e
}

// author returns the write that made a commit, or nil.
func (e *evidence) author(commit *protocol.Commit) *write {
	if commit.Provenance.Replica != "" {
		return e.byID[commit.Provenance.MutationID]
	}
	if command := changeOf(commit, protocol.ChangeCommand); command != nil {
		return e.byID[history.CommandID(command.Name, string(command.Intent))]
	}
	if written := changeOf(commit, protocol.ChangeRecord); written != nil {
		return e.byID[text(written.Record.Fields[history.Field])]
	}
	return nil
}

// ops returns the requests that sent a write, which may be nil.
func (w *write) ops() (ops []*history.Op) {
	if w == nil {
		return nil
	}
	for _, a := range w.attempts {
		ops = append(ops, a.Op)
	}
	return ops
}

func changeOf(commit *protocol.Commit, kind protocol.ChangeKind) *protocol.Change {
	if i := slices.IndexFunc(commit.Changes, func(c protocol.Change) bool { return c.Kind == kind }); i >= 0 {
		return &commit.Changes[i]
	}
	return nil
}

// resultOf returns the result that a commit holds, which is zero for a command.
func resultOf(commit *protocol.Commit) (result protocol.Result) {
	if change := changeOf(commit, protocol.ChangeMutation); change != nil {
		// One that is malformed stays zero, and so equals no reply.
		_ = json.Unmarshal(change.Result, &result)
	}
	return result
}

// text returns a JSON string's text, or "" for any other value.
func text(value jsontext.Value) (s string) {
	_ = json.Unmarshal(value, &s)
	return s
}

func spell(value any) string {
	spelt, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		return err.Error()
	}
	return string(spelt)
}

// sighting is a number that only ever rises, as one request saw it.
type sighting struct {
	op     *history.Op
	number int64
}

// watermark tells the highest number that any client had seen by a given time.
type watermark []sighting

func newWatermark(sightings []sighting) (w watermark) {
	for _, s := range slices.SortedFunc(slices.Values(sightings), func(a, b sighting) int { return cmp.Compare(a.op.End, b.op.End) }) {
		if len(w) == 0 || s.number > w[len(w)-1].number {
			w = append(w, s)
		}
	}
	return w
}

func (w watermark) before(t time.Duration) sighting {
	if i := sort.Search(len(w), func(i int) bool { return w[i].op.End >= t }); i > 0 {
		return w[i-1]
	}
	return sighting{}
}
