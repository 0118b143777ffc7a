// Package check judges a history against Synod's guarantees.
//
// Checkers see only the history. One that cannot reach a verdict, for lack of
// time or of a final state, fails.
package check

import (
	"fmt"
	"slices"
	"time"

	"github.com/synodsync/synod/jepsen-lite/history"
)

// The names of the checkers.
const (
	Linearizable = "linearizable"
	ExactlyOnce  = "exactly once"
	Feeds        = "feeds"
	Conflicts    = "conflicts"
	Wallets      = "wallets"
	Checksums    = "checksums"
	Recovery     = "recovery"
	Conduct      = "conduct"
	Coverage     = "coverage"
)

// maxViolations is how many of a checker's violations are kept.
const maxViolations = 8

// Limits says what a run must have achieved, and how long judging it may take.
type Limits struct {
	// Successes is how many requests must have had a verdict amid the faults, and
	// Installs how many snapshots must have been installed.
	Successes, Installs int
	// Search bounds the search for a linearization of each register.
	Search time.Duration
}

// Verdict is one checker's finding.
type Verdict struct {
	Checker string
	// Claim is what the checker holds the cluster to, and Checked what it examined.
	Claim, Checked string
	// Violations has the first few of Count.
	Violations []Violation
	Count      int
}

// Violation is one broken promise, with the requests that show it.
type Violation struct {
	Message string
	Ops     []*history.Op
}

// Passed reports whether the checker found nothing wrong.
func (v *Verdict) Passed() bool { return v.Count == 0 }

func (v *Verdict) fail(ops []*history.Op, format string, args ...any) {
	if v.Count++; v.Count <= maxViolations {
		ops = slices.DeleteFunc(slices.Clone(ops), func(op *history.Op) bool { return op == nil })
		v.Violations = append(v.Violations, Violation{Message: fmt.Sprintf(format, args...), Ops: ops})
	}
}

func shownBy(ops ...*history.Op) []*history.Op { return ops }

// All runs every checker.
func All(h *history.History, limits Limits) (verdicts []*Verdict) {
	e := newEvidence(h, limits)
	for _, checker := range []struct {
		name, claim string
		run         func(*evidence, *Verdict)
		needsState  bool
	}{
		{Linearizable, "Reads and writes with an expected version take effect at one moment each.", (*evidence).linearizable, true},
		{ExactlyOnce, "An acknowledged write appears once, a refused one never, an unknown one at most once. Replays repeat the reply.", (*evidence).exactlyOnce, true},
		{Feeds, "A feed has no gaps, is the same on every node, and brings each follower to the final state.", (*evidence).feeds, true},
		{Conflicts, "No value is overwritten unseen, and a conflicting one is kept until it is resolved.", (*evidence).conflicts, true},
		{Wallets, "A wallet is the sum of its commands, and its revisions never go back.", (*evidence).wallets, true},
		{Checksums, "The replicas of a group have the same state at the same log index.", (*evidence).checksums, false},
		{Recovery, "Once healed, every shard takes writes and every follower advances, within a bound.", (*evidence).recovery, false},
		{Conduct, "No node ends unprovoked, panics, or gives a reply that the API rules out.", (*evidence).conduct, false},
		{Coverage, "The run did enough to mean something.", (*evidence).coverage, false},
	} {
		v := &Verdict{Checker: checker.name, Claim: checker.claim}
		if checker.needsState && h.Spaces == nil {
			v.fail(nil, "the final state could not be read")
		} else {
			checker.run(e, v)
		}
		verdicts = append(verdicts, v)
	}
	return verdicts
}
