package check

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/jepsen-lite/history"
	"github.com/synodsync/synod/protocol"
)

// The planted bugs of the command's tests show that the checkers catch a faulty
// cluster. These histories are of what no planted bug brings about.

func put(id string, outcome history.Outcome) *history.Op {
	return &history.Op{Kind: history.Put, Space: "s", Outcome: outcome, Writes: []history.Write{{ID: id}}}
}

func commitOf(number int64, id string) protocol.Commit {
	record := &protocol.Record{Version: number, Fields: map[string]jsontext.Value{history.Field: jsontext.Value(`"` + id + `"`)}}
	return protocol.Commit{Commit: number, Changes: []protocol.Change{{Kind: protocol.ChangeRecord, Record: record}}}
}

func ending(commits ...protocol.Commit) map[string]*history.Space {
	return map[string]*history.Space{"s": {Head: int64(len(commits)), Commits: commits}}
}

func synced(start time.Duration, revision int64) *history.Op {
	envelope := &protocol.Envelope{Projections: []protocol.Projection{{Capability: "mail", StateRevision: revision}}}
	return &history.Op{Kind: history.Sync, Space: "s", Start: start, End: start + 1, Outcome: history.OK, Envelope: envelope}
}

// crowd is a history whose search takes for ever: each subset of its many reads
// can come first, and no order explains the last.
func crowd() (ops []*history.Op) {
	for range 60 {
		ops = append(ops, &history.Op{Kind: history.Read, Space: "s", End: 1, Outcome: history.OK})
	}
	return append(ops, &history.Op{Kind: history.Read, Space: "s", Start: 2, End: 3, Outcome: history.OK, Record: &protocol.Record{Version: 1}})
}

func TestWhatEachCheckerFinds(t *testing.T) {
	for name, test := range map[string]struct {
		history history.History
		checker string
		// want is part of the first violation, or "" for none.
		want string
	}{
		"an unknown write that happened": {history.History{Ops: []*history.Op{put("a", history.Unknown)}, Spaces: ending(commitOf(1, "a"))}, ExactlyOnce, ""},
		"an unknown write that did not":  {history.History{Ops: []*history.Op{put("a", history.Unknown)}, Spaces: ending()}, ExactlyOnce, ""},
		"an unknown write twice": {
			history.History{Ops: []*history.Op{put("a", history.Unknown)}, Spaces: ending(commitOf(1, "a"), commitOf(2, "a"))}, ExactlyOnce, "applied 2 times",
		},
		"a failed write that happened": {history.History{Ops: []*history.Op{put("a", history.Failed)}, Spaces: ending(commitOf(1, "a"))}, ExactlyOnce, "said not to be applied"},
		"a commit from nowhere":        {history.History{Spaces: ending(commitOf(1, "a"))}, ExactlyOnce, "no write accounts for"},
		"a gap in the final feed":      {history.History{Spaces: ending(commitOf(2, "a"))}, Feeds, "commit 2 in place of 1"},
		"a revision that goes back":    {history.History{Ops: []*history.Op{synced(0, 2), synced(5, 1)}, Spaces: ending()}, Wallets, "went back"},
		"a search that does not end":   {history.History{Ops: crowd(), Spaces: ending()}, Linearizable, "did not end"},
		"no final state":               {history.History{}, Conflicts, "could not be read"},
		"no comparison of replicas":    {history.History{}, Checksums, "no replicas"},
		"an unprovoked exit":           {history.History{Exits: []history.Exit{{Node: "n1"}}}, Conduct, "ended by itself"},
		"a provoked exit":              {history.History{Exits: []history.Exit{{Node: "n1", Provoked: true}}}, Conduct, ""},
		"too few successes":            {history.History{Ops: oneOfEachKind(), Installs: 1}, Coverage, "0 writes succeeded"},
		"no snapshot":                  {history.History{Ops: append(oneOfEachKind(), put("a", history.OK))}, Coverage, "0 snapshots"},
	} {
		for _, v := range All(&test.history, Limits{Successes: 1, Installs: 1, Search: 10 * time.Millisecond}) {
			if v.Checker == test.checker && (v.Passed() != (test.want == "") || !strings.Contains(fmt.Sprint(v.Violations), test.want)) {
				t.Errorf("%s: %s found %v, want %q", name, v.Checker, v.Violations, test.want)
			}
		}
	}
}

func oneOfEachKind() (ops []*history.Op) {
	for _, kind := range history.Kinds() {
		ops = append(ops, &history.Op{Kind: kind, Outcome: history.OK})
	}
	return ops
}
