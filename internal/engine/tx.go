package engine

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/synodsync/synod/protocol"
)

// Tx is a space as one command sees it. All that the command does through it
// becomes one commit, or is undone.
type Tx struct {
	run *run
	id  string
	// held has one entry for each capability of the policy.
	held    []held
	touched []touched
	// touchedKeys keeps a record from being listed in touched twice.
	touchedKeys map[Key]bool
}

type held struct {
	name     string
	stored   Capability
	document Document
}

func (r *run) begin(policy []string) *Tx {
	tx := &Tx{run: r, id: "txn-" + r.newID(), held: make([]held, len(policy))}
	for i, name := range policy {
		tx.held[i] = tx.read(name)
	}
	return tx
}

func (tx *Tx) read(name string) held {
	stored := GetCapability(tx.run.state, name)
	return held{name: name, stored: stored, document: tx.run.env.Rules.Refresh(name, stored.Document, tx.run.now)}
}

// Now is the command's time, in Unix milliseconds. It never runs backwards.
func (tx *Tx) Now() int64 { return tx.run.now }

// Subject gives the space, the caller and the count of the command's work.
func (tx *Tx) Subject() Subject {
	return Subject{Space: tx.run.request.Space, Caller: &tx.run.request.Caller, Work: &tx.run.work}
}

// Random draws an integer from 0 up to but not including n, which must be positive.
func (tx *Tx) Random(n int64) int64 { return int64(tx.run.below(uint64(n))) }

// NewID returns an id that has never been used.
func (tx *Tx) NewID() string { return tx.run.newID() }

func (tx *Tx) find(capability string) int {
	return slices.IndexFunc(tx.held, func(h held) bool { return h.name == capability })
}

// InPolicy reports whether the command may change a capability.
func (tx *Tx) InPolicy(capability string) bool { return tx.find(capability) >= 0 }

// Load returns any capability's document, refreshed and with the command's changes.
func (tx *Tx) Load(capability string) Document {
	if i := tx.find(capability); i >= 0 {
		return tx.held[i].document
	}
	return tx.read(capability).document
}

// Save changes the document of a capability in the command's policy.
func (tx *Tx) Save(capability string, document Document) error {
	i := tx.find(capability)
	if i < 0 {
		return fmt.Errorf("capability %q is not in the command's policy", capability)
	}
	if size := len(document.Snapshot); size > protocol.MaxRecordBytes {
		return protocol.Errorf(protocol.CodeTooLarge, "capability %q would have %d bytes, and the limit is %d", capability, size, protocol.MaxRecordBytes)
	}
	tx.held[i].document = document
	return nil
}

// Remember records a reference for ever, and reports whether it is new.
func (tx *Tx) Remember(reference string) bool {
	key := named(TableReference, reference)
	if get[Receipt](tx.run.state, key) != nil {
		return false
	}
	tx.run.state.Put(key, &Receipt{Commit: tx.run.space.Commit + 1})
	return true
}

// commit stores the capabilities that changed, and adds the command to the history.
func (tx *Tx) commit(audit *Audit) *Envelope {
	r := tx.run
	envelope := &Envelope{ID: tx.id, Result: Result{Status: protocol.StatusApplied}, Output: audit.Output}
	for _, h := range tx.held {
		next := Capability{Revision: h.stored.Revision, Document: h.document}
		revised := !bytes.Equal(h.document.Snapshot, h.stored.Document.Snapshot)
		if revised {
			next.Revision++
			audit.Revised = append(audit.Revised, Projection{Capability: h.name, Revision: next.Revision})
		}
		if revised || !bytes.Equal(h.document.Private, h.stored.Document.Private) {
			r.state.Put(named(TableCapability, h.name), new(next))
		}
		envelope.Projections = append(envelope.Projections, Projection{Capability: h.name, Revision: next.Revision, Snapshot: h.document.Snapshot})
	}
	caller := &r.request.Caller
	r.append(&Commit{Actor: caller.Actor, Integration: caller.Integration, Mutation: Mutation{ID: tx.id}, Changes: tx.changes(), Audit: audit})
	return envelope
}
