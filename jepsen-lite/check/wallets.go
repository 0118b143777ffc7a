package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/synodsync/synod/jepsen-lite/history"
	"github.com/synodsync/synod/protocol"
)

// The capabilities that hold a wallet's gold and its tokens.
const (
	economy   = "economy"
	inventory = "inventory"
)

type revision struct {
	capability string
	number     int64
}

// ledger is a wallet as its commands, each counted once, say it should be.
type ledger struct {
	holdings map[revision]int64
	latest   map[string]int64
	// after gives each capability's revision just after a command, by mutation id.
	after map[string]map[string]int64
}

func (e *evidence) wallets(v *Verdict) {
	var commands, snapshots int
	for _, name := range slices.Sorted(maps.Keys(e.Spaces)) {
		space := e.Spaces[name]
		l := e.newLedger(v, name, space)
		ops := slices.DeleteFunc(slices.Clone(e.Ops), func(op *history.Op) bool { return op.Space != name || op.Envelope == nil })
		checkRevisions(v, ops)
		for _, op := range ops {
			for _, p := range op.Envelope.Projections {
				l.check(v, p, op)
				if after := l.after[op.Envelope.MutationID]; after != nil && after[p.Capability] != p.StateRevision {
					v.fail(shownBy(op), "a command left %s at revision %d, but its reply has revision %d", p.Capability, after[p.Capability], p.StateRevision)
				}
				snapshots++
			}
		}
		for _, p := range space.Projections {
			if l.check(v, p, nil); p.StateRevision != l.latest[p.Capability] {
				v.fail(nil, "%s of %s ended at revision %d, but its feed at %d", p.Capability, name, p.StateRevision, l.latest[p.Capability])
			}
		}
		commands += len(l.after)
	}
	v.Checked = fmt.Sprintf("%d commands and %d snapshots", commands, snapshots)
}

func (e *evidence) newLedger(v *Verdict, name string, space *history.Space) *ledger {
	l := &ledger{holdings: map[revision]int64{}, latest: map[string]int64{}, after: map[string]map[string]int64{}}
	held := map[string]int64{economy: history.StartingGold}
	for i := range space.Commits {
		commit := &space.Commits[i]
		w := e.author(commit)
		if w == nil || w.kind != history.Command {
			continue
		}
		if w.commits[0] == commit {
			held[economy] += w.Gold
			held[inventory] += w.Tokens
		}
		if held[economy] < 0 {
			v.fail(w.ops(), "commit %d overdrew %s to %d", commit.Commit, name, held[economy])
		}
		for _, change := range commit.Changes {
			if change.Kind != protocol.ChangeProjection {
				continue
			}
			if last := l.latest[change.Capability]; change.StateRevision != last+1 {
				v.fail(w.ops(), "commit %d took %s from revision %d to %d", commit.Commit, change.Capability, last, change.StateRevision)
			}
			l.latest[change.Capability] = change.StateRevision
			l.holdings[revision{change.Capability, change.StateRevision}] = held[change.Capability]
		}
		l.after[commit.Provenance.MutationID] = maps.Clone(l.latest)
	}
	return l
}

// check compares a snapshot with the ledger. op may be nil.
func (l *ledger) check(v *Verdict, p protocol.Projection, op *history.Op) {
	if p.StateRevision == 0 || p.Capability != economy && p.Capability != inventory {
		return
	}
	var snapshot struct {
		Balances []struct {
			Amount int64 `json:"amount"`
		} `json:"balances"`
		Items []struct {
			Count int64 `json:"count"`
		} `json:"items"`
	}
	err := json.Unmarshal(p.Snapshot, &snapshot)
	var shown int64
	for _, balance := range snapshot.Balances {
		shown += balance.Amount
	}
	for _, item := range snapshot.Items {
		shown += item.Count
	}
	switch want, made := l.holdings[revision{p.Capability, p.StateRevision}]; {
	case !made:
		v.fail(shownBy(op), "no commit made revision %d of %s", p.StateRevision, p.Capability)
	case err != nil || shown != want:
		v.fail(shownBy(op), "revision %d of %s is %s, but its commands add up to %d", p.StateRevision, p.Capability, p.Snapshot, want)
	}
}

// checkRevisions holds each reply but a replay to the revisions seen before it.
func checkRevisions(v *Verdict, ops []*history.Op) {
	seen := map[string][]sighting{}
	for _, op := range ops {
		for _, p := range op.Envelope.Projections {
			seen[p.Capability] = append(seen[p.Capability], sighting{op, p.StateRevision})
		}
	}
	for _, capability := range slices.Sorted(maps.Keys(seen)) {
		mark := newWatermark(seen[capability])
		for _, s := range seen[capability] {
			if known := mark.before(s.op.Start); !s.op.Envelope.Replayed && s.number < known.number {
				v.fail(shownBy(known.op, s.op), "%s went back from revision %d to %d", capability, known.number, s.number)
			}
		}
	}
}
