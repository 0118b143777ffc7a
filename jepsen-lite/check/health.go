package check

import (
	"fmt"
	"slices"
	"time"

	"github.com/synodsync/synod/jepsen-lite/history"
	"github.com/synodsync/synod/protocol"
)

// checksums counts any mismatch that a node ever reported, since the cluster
// rebuilds the odd replica and so hides it from the last comparison.
func (e *evidence) checksums(v *Verdict) {
	for _, mismatch := range e.Mismatches {
		v.fail(nil, "%s", mismatch)
	}
	var replicas int
	for _, group := range e.Checksums {
		if slices.ContainsFunc(group.Replicas, func(c protocol.Checksum) bool { return c.Checksum == "" || c.Checksum != group.Replicas[0].Checksum }) {
			v.fail(nil, "the replicas of shard %d differ at index %d: %s", group.Shard, group.Index, spell(group.Replicas))
		}
		replicas += len(group.Replicas)
	}
	if replicas == 0 {
		v.fail(nil, "no replicas were compared at the end")
	}
	v.Checked = fmt.Sprintf("%d replicas of %d groups at the end, and every comparison on the way", replicas, len(e.Checksums))
}

func (e *evidence) recovery(v *Verdict) {
	if e.Stuck != "" {
		v.fail(nil, "%s", e.Stuck)
	}
	if e.Recovered > 0 {
		v.Checked = fmt.Sprintf("whole again %s after healing", (e.Recovered - e.Healed).Round(10*time.Millisecond))
	}
}

func (e *evidence) conduct(v *Verdict) {
	for _, exit := range e.Exits {
		if !exit.Provoked {
			v.fail(nil, "%s ended by itself at %s: %s", exit.Node, exit.At.Round(time.Millisecond), exit.Cause)
		}
	}
	for _, alarm := range e.Alarms {
		v.fail(nil, "%s", alarm)
	}
	for _, op := range e.Ops {
		if op.Surprise {
			v.fail(shownBy(op), "request %d got a reply that it must never get: %s%s", op.Index, op.Error, spellIfAny(op.Results))
		}
	}
	v.Checked = fmt.Sprintf("%d requests, %d exits and the nodes' logs", len(e.Ops), len(e.Exits))
}

func spellIfAny(results []protocol.Result) string {
	if len(results) == 0 {
		return ""
	}
	return spell(results)
}

func (e *evidence) coverage(v *Verdict) {
	amidFaults, kinds := 0, map[history.Kind]bool{}
	for _, op := range e.Ops {
		if op.Outcome != history.OK {
			continue
		}
		if kinds[op.Kind] = true; len(op.Writes) > 0 && op.End >= e.Began && op.End <= e.Healed {
			amidFaults++
		}
	}
	for _, kind := range history.Kinds() {
		if !kinds[kind] {
			v.fail(nil, "no %s succeeded", kind)
		}
	}
	if amidFaults < e.limits.Successes {
		v.fail(nil, "%d writes succeeded amid the faults, and %d must", amidFaults, e.limits.Successes)
	}
	if e.Installs < e.limits.Installs {
		v.fail(nil, "%d snapshots were installed, and %d must be", e.Installs, e.limits.Installs)
	}
	v.Checked = fmt.Sprintf("%d writes amid %d faults; %d elections, %d snapshots installed, %d moves", amidFaults, len(e.Faults), e.Elections, e.Installs, e.Moves)
}
