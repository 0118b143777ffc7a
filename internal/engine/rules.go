package engine

import (
	"time"

	"github.com/synodsync/synod/protocol"
)

// Rules is what an app decides. Every method must be deterministic.
type Rules interface {
	// Collection returns nil if the app does not declare the collection.
	Collection(name string) Collection
	Retention() Retention

	// Command returns nil if the app has no such command.
	Command(name string) *Command
	// Refresh returns a capability's document as it should be at this time, under
	// this app. Given a zero document, it returns the starting one.
	Refresh(capability string, stored Document, now int64) Document
}

// Collection judges the records of one collection.
type Collection interface {
	Policy(field string) protocol.Policy
	// Guarded reports whether Readable can ever say no.
	Guarded() bool
	Readable(subject Subject, record *Record) bool
	// Writable gets a nil before for a new id, and a nil after for a delete.
	Writable(subject Subject, kind protocol.Kind, before, after *Record) bool
	Validate(record *Record, work *Work) []Violation
}

// Subject is what a rule sees besides the record, and where it counts its cost.
type Subject struct {
	Space, Entity string
	Caller        *Caller
	Work          *Work
}

// Retention says how long a space keeps its history.
type Retention struct {
	// Commits and Bytes bound the commits with their receipts.
	Commits time.Duration
	Bytes   int64
	// Envelopes is how many replies to keyed requests are kept whole, and Keys
	// how long a key stays known.
	Envelopes int64
	Keys      time.Duration
}

// DefaultRetention is that of an app that sets none.
func DefaultRetention() Retention {
	const day = 24 * time.Hour
	return Retention{Commits: 30 * day, Bytes: 1 << 30, Envelopes: 256, Keys: 90 * day}
}

// OrEmpty gives a document that has never been stored an empty snapshot.
func (d Document) OrEmpty() Document {
	if len(d.Snapshot) == 0 {
		d.Snapshot = []byte("{}")
	}
	return d
}

// MayRead reports whether the subject's caller may see a record. A deleted
// record is judged by the fields it had. Only an admin sees the records of a
// collection that the app does not declare, which is a nil one.
func MayRead(collection Collection, subject Subject, record *Record) bool {
	return subject.Caller.Admin || collection != nil && collection.Readable(subject, record)
}
