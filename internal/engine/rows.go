package engine

import "github.com/synodsync/synod/protocol"

// This file is the stored format of a space. Rows are MessagePack tuples, so
// any change to a struct here needs a new store.Format and a migration.
//
// A value is canonical JSON, and an empty one means that there is none. A time
// is in Unix milliseconds.

//go:generate go tool msgp -io=false -tests=false
//msgp:replace protocol.Kind with:string
//msgp:replace protocol.Status with:string
//msgp:replace protocol.Code with:string
//msgp:replace protocol.Policy with:string
//msgp:tuple Space Replica Record Field Origin Author Receipt Commit Change GroupChange
//msgp:tuple Mutation Operation Resolution Result FieldVersion Decision Conflict Precondition Violation
//msgp:tuple Group Member Candidate ClosedGroup Marker MarkerAge Envelope
//msgp:tuple Audit Capability Document Projection

// Space sums up a space's history.
type Space struct {
	// Commit is the latest commit, and Pruned the latest that is gone.
	Commit, Pruned int64
	// Time is that of the latest write. It never runs backwards.
	Time int64
	// Erased is the epoch that the latest erase began, or 0.
	Erased int64
	// HistoryBytes and OldestCommitTime describe the commits that are kept.
	HistoryBytes, OldestCommitTime int64
	// Markers are numbered like commits. Envelopes go first, then markers.
	Marker, EnvelopesPruned, MarkersPruned int64
	OldestEnvelopeTime, OldestMarkerTime   int64
}

// Replica is one writer's place in its own sequence.
type Replica struct {
	Owner        string
	Acknowledged int64
	// Pruned is the highest sequence whose receipt is gone.
	Pruned int64
}

// Record is one version of an entity.
type Record struct {
	Version int64
	// A deleted record keeps its fields until it is purged.
	Deleted, Purged bool
	// Fields are sorted by name, and include the unset ones.
	Fields []Field
	// Origins has one entry for each version among Fields, in order.
	Origins []Origin
	// Forgotten is the highest version of an unset field dropped from Fields.
	Forgotten int64
}

// Field is a value with the record version that last changed it.
type Field struct {
	Name    string
	Value   []byte
	Version int64
}

// Origin is the write that made a version of a record.
type Origin struct {
	Version, Commit, BaseVersion int64
	Author                       Author
}

// Author is the provenance of a write.
type Author struct {
	MutationID, Replica, Actor, Integration string
}

// Receipt leads from a mutation's id to its commit.
type Receipt struct {
	Commit int64
}

// Commit is one step of history. It holds all that the feed and a receipt
// show, so a page of the feed is one scan.
type Commit struct {
	Number, Time       int64
	Actor, Integration string
	// Mutation leaves out the values that Changes holds; see Submitted.
	Mutation Mutation
	Result   Result
	Changes  []Change
	// Audit is set if a command made the commit. Of Mutation, only ID is set then.
	Audit *Audit
}

// Audit is what a command was asked and what it did. A player sync that brought
// capabilities up to date has no Command.
type Audit struct {
	Command        string
	Intent, Output []byte
	// Revised lists the capabilities that changed, without their snapshots.
	Revised []Projection
}

// Change is what a commit did to one record and its conflicts.
type Change struct {
	Collection, Entity string
	// Record is the record afterwards. Only its groups changed unless Written.
	Record  Record
	Written bool
	// WasLive and Replaced give the version before; see Before.
	WasLive  bool
	Replaced []Field
	Groups   []GroupChange
}

// GroupChange lists the candidates that a commit added to a group, or closed.
type GroupChange struct {
	ID, Field      string
	Revision       int64
	Open, Resolved bool
	Candidates     []Candidate
}

// Mutation is a [protocol.Mutation] of the right shape, with defaults filled in.
type Mutation struct {
	ID, Replica        string
	Sequence           int64
	Collection, Entity string
	Kind               protocol.Kind
	BaseVersion        int64
	Operations         []Operation
	DependsOn          string
	ExpectedVersion    *int64
	Atomic             bool
	Resolution         *Resolution
	Fingerprint        Fingerprint
}

// Fingerprint tells a repeated request from another under the same name.
type Fingerprint [16]byte

// Operation sets a field to Value, or unsets it if there is none.
type Operation struct {
	Field       string
	Value, From []byte
	// InRecord stands for a Value that the commit's record holds.
	InRecord bool
}

// Resolution is a [protocol.Resolution].
type Resolution struct {
	Group      string
	Revision   int64
	Candidates []string
}

// Result is a [protocol.Result], less what differs between its deliveries.
type Result struct {
	Status                        protocol.Status
	Commit, Acknowledged, Version int64
	Reason                        protocol.Code
	Message                       string
	// Accepted is sorted by field.
	Accepted     []FieldVersion
	Decisions    []Decision
	Conflicts    []Conflict
	Precondition *Precondition
	Violations   []Violation
}

// FieldVersion says that a writer knows a field as of a version.
type FieldVersion struct {
	Field   string
	Version int64
}

// Decision is the policy that settled a conflicting field.
type Decision struct {
	Field  string
	Policy protocol.Policy
}

// Conflict is a [protocol.Conflict].
type Conflict struct {
	Field, Group   string
	Current        []byte
	CurrentVersion int64
}

// Precondition is a [protocol.Precondition].
type Precondition struct {
	Expected, Actual int64
}

// Violation is a [protocol.Violation].
type Violation struct {
	Path, Message string
}

// Group is the open conflict of a field. Its candidates are rows of their own,
// so adding one does not rewrite the others.
type Group struct {
	ID       string
	Revision int64
	Members  []Member
}

// Member names a candidate by the commit that brought its value.
type Member struct {
	Commit, Bytes int64
	Resolved      bool
}

// Candidate is a value that one write gave, or wanted to give, a field.
type Candidate struct {
	Origin Origin
	Value  []byte
	Held   []Operation
}

// ClosedGroup tells a late resolution from a mistaken one. It is pruned with
// the commit that closed the group.
type ClosedGroup struct {
	Collection, Entity, Field string
}

// Marker says that a key has been used, and by which request.
type Marker struct {
	Number      int64
	Fingerprint Fingerprint
	Succeeded   bool
}

// MarkerAge lists markers in the order in which they expire.
type MarkerAge struct {
	Key  string
	Time int64
}

// Envelope is the reply to a plain write or a command, as it is kept for a key.
type Envelope struct {
	ID     string
	Result Result
	// Output and Projections are those of a command that succeeded.
	Output      []byte
	Projections []Projection
}

// Capability is state that only commands may change.
type Capability struct {
	// Revision rises with each change of the snapshot.
	Revision int64
	Document Document
}

// Document is the content of a capability.
type Document struct {
	// Snapshot is a JSON object with no "revision" member: that is added to it
	// on the way out.
	Snapshot []byte
	// Private is for the capability's commands alone.
	Private []byte
}

// Projection is a capability as a client sees it.
type Projection struct {
	Capability string
	Revision   int64
	Snapshot   []byte
}
