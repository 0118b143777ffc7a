package client

import (
	"cmp"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/protocol"
)

// stage is where a write stands. Stores hold these words.
type stage string

const (
	// stageQueued waits for a verdict.
	stageQueued stage = "queued"
	// stageJournaled is a command that was called outside the queue, and has had no answer.
	stageJournaled stage = "journaled"
	// stageSettled has been accepted, and is shown until the feed has caught up.
	stageSettled stage = "settled"
	stageFailed  stage = "failed"
	stageUnknown stage = "unknown"
	stageGone    stage = "gone"
)

// entry is a write with its bookkeeping.
type entry struct {
	Write
	Order int64 `json:"order"`
	Stage stage `json:"stage"`

	Base       int64                `json:"base,omitzero"`
	DependsOn  string               `json:"depends_on,omitzero"`
	Expected   *int64               `json:"expected,omitzero"`
	Partial    bool                 `json:"partial,omitzero"`
	Resolution *protocol.Resolution `json:"resolution,omitzero"`
	// Held marks the held operations of a chosen candidate, which stand or fall with its resolve.
	Held bool `json:"held,omitzero"`

	// Sequence, or SentAt for a command, is stored before the first send.
	Sequence int64     `json:"sequence,omitzero"`
	SentAt   time.Time `json:"sent_at,omitzero"`

	// These come from the result of a settled write. Unwritten fields are not shown.
	Commit    int64    `json:"commit,omitzero"`
	Version   int64    `json:"version,omitzero"`
	Unwritten []string `json:"unwritten,omitzero"`

	// callers counts those who are sending a journaled command now.
	callers int
}

func (e *entry) key() recordKey  { return recordKey{e.Collection, e.Entity} }
func (e *entry) isCommand() bool { return e.Command != "" }
func (e *entry) shown() bool     { return e.Stage == stageQueued || e.Stage == stageSettled }

func byOrder(a, b *entry) int { return cmp.Compare(a.Order, b.Order) }

// outbox indexes the entries, so that no write or change has to look at them all.
type outbox struct {
	last int64
	// queue and settled are in order, and lose entries only at the front.
	queue, settled []*entry
	// aside holds the journaled, failed and unknown entries, by stage and id.
	aside  map[stage]map[string]*entry
	chains map[string]map[string]*chain
}

func newOutbox() outbox {
	return outbox{
		aside:  map[stage]map[string]*entry{stageJournaled: {}, stageFailed: {}, stageUnknown: {}},
		chains: map[string]map[string]*chain{},
	}
}

// add takes entries in order.
func (o *outbox) add(e *entry) {
	o.last = max(o.last, e.Order)
	o.file(e)
	if !e.shown() || e.isCommand() {
		return
	}
	if o.chains[e.Collection] == nil {
		o.chains[e.Collection] = map[string]*chain{}
	}
	c := o.chain(e.key())
	if c == nil {
		c = new(chain)
		o.chains[e.Collection][e.Entity] = c
	}
	c.entries = append(c.entries, e)
	c.fold(e)
}

func (o *outbox) file(e *entry) {
	switch e.Stage {
	case stageQueued:
		o.queue = append(o.queue, e)
	case stageSettled:
		o.settled = append(o.settled, e)
	case stageJournaled, stageFailed, stageUnknown:
		o.aside[e.Stage][e.ID] = e
	}
}

// move changes an entry's stage. One that is queued must be the first.
func (o *outbox) move(e *entry, to stage) {
	if e.Stage == stageQueued {
		o.queue[0] = nil
		o.queue = o.queue[1:]
	}
	delete(o.aside[e.Stage], e.ID)
	if e.shown() && !e.isCommand() && (to != stageSettled || e.Unwritten != nil) {
		o.chain(e.key()).outdated = true
	}
	e.Stage = to
	o.file(e)
}

func (o *outbox) chain(key recordKey) *chain { return o.chains[key.collection][key.entity] }

// refold brings a record's chain up to date with the stages of its entries.
func (o *outbox) refold(key recordKey) {
	c := o.chain(key)
	if c == nil || !c.outdated {
		return
	}
	*c = chain{entries: slices.DeleteFunc(c.entries, func(e *entry) bool { return !e.shown() })}
	for _, e := range c.entries {
		c.fold(e)
	}
	if len(c.entries) == 0 {
		delete(o.chains[key.collection], key.entity)
	}
}

// chain is the own writes to one record that its pulled version lacks, and their sum.
type chain struct {
	entries  []*entry
	outdated bool
	// presence is the last create, delete or restore, if any.
	presence protocol.Kind
	// fields has nil for one that is unset.
	fields map[string]jsontext.Value
}

func (c *chain) fold(e *entry) {
	if e.Kind != protocol.KindUpdate && e.Kind != protocol.KindResolve {
		c.presence = e.Kind
	}
	for _, op := range e.Operations {
		if slices.Contains(e.Unwritten, op.Field) {
			continue
		}
		if c.fields == nil {
			c.fields = make(map[string]jsontext.Value, len(e.Operations))
		}
		c.fields[op.Field] = op.Value
	}
}

// last is the id of the write that the next one depends on, or "".
func (c *chain) last() string {
	if c == nil {
		return ""
	}
	return c.entries[len(c.entries)-1].ID
}

// neighbours returns the shown entries before and after e. Either may be nil.
func (c *chain) neighbours(e *entry) (before, after *entry) {
	at, _ := slices.BinarySearchFunc(c.entries, e, byOrder)
	for i := at - 1; i >= 0 && before == nil; i-- {
		if c.entries[i].shown() {
			before = c.entries[i]
		}
	}
	if at+1 < len(c.entries) {
		after = c.entries[at+1]
	}
	return before, after
}
