// Package history holds what happened in one run: each request with its
// outcome, each fault, and the cluster's state at the end.
//
// A history is all that the checkers and the report see. Its times are measured
// on one monotonic clock, from the start of the run.
package history

import (
	"time"

	"github.com/synodsync/synod/protocol"
)

// History is one run.
type History struct {
	Mode string `json:"mode"`
	Seed uint64 `json:"seed"`
	// Faults were injected from Began until Healed.
	Began  time.Duration `json:"began"`
	Healed time.Duration `json:"healed"`
	// Recovered is when every shard had taken a write that every node then had.
	Recovered time.Duration `json:"recovered"`
	// Stuck says what the cluster failed to do in time once it was healed.
	Stuck string `json:"stuck,omitzero"`

	Faults []Fault `json:"faults"`
	Exits  []Exit  `json:"exits"`
	// Installs, Moves and Elections count snapshots installed, groups moved and
	// terms led, as the nodes logged them.
	Installs  int `json:"installs"`
	Moves     int `json:"moves"`
	Elections int `json:"elections"`
	// Mismatches and Alarms are what nodes said of replicas that differ, and of
	// other things that must never happen.
	Mismatches []string `json:"mismatches"`
	Alarms     []string `json:"alarms"`

	Checksums []protocol.Verification `json:"checksums"`
	Spaces    map[string]*Space       `json:"spaces"`
	// Ops is in the order in which they ended.
	Ops []*Op `json:"ops"`
}

// Fault is one injury, from when it was done until it was undone.
type Fault struct {
	Name string `json:"name"`
	// Lane names the kind of fault. Those of one lane never overlap.
	Lane   string        `json:"lane"`
	Detail string        `json:"detail,omitzero"`
	Start  time.Duration `json:"start"`
	End    time.Duration `json:"end"`
}

// Exit is a node ending by itself, or failing to start.
type Exit struct {
	Node  string        `json:"node"`
	At    time.Duration `json:"at"`
	Cause string        `json:"cause"`
	// Provoked says that the cause is a fault after which a node is meant to end.
	Provoked bool `json:"provoked"`
}

// Space is a space at the end of a run, all as of commit Head.
type Space struct {
	Head int64 `json:"head"`
	// Pruned says that clients pruned it. Commits is empty then.
	Pruned      bool                  `json:"pruned"`
	Commits     []protocol.Commit     `json:"commits"`
	Records     []protocol.Record     `json:"records"`
	Groups      []protocol.Group      `json:"groups"`
	Projections []protocol.Projection `json:"projections"`
}
