package engine

import (
	"iter"

	"github.com/tinylib/msgp/msgp"
)

// Table is a kind of row. Its value is part of every stored key.
type Table byte

// The tables of a space, with the parts of their keys.
const (
	TableSpace       Table = 's' // none
	TableReplica     Table = 'p' // replica
	TableRecord      Table = 'r' // collection, entity
	TableReceipt     Table = 'i' // mutation id
	TableCommit      Table = 'c' // number
	TableGroup       Table = 'g' // collection, entity, field
	TableCandidate   Table = 'h' // group, number
	TableClosedGroup Table = 'j' // group
	TableMarker      Table = 'k' // key
	TableMarkerAge   Table = 'l' // number
	TableEnvelope    Table = 'm' // number
	TableCapability  Table = 'n' // capability
	TableReference   Table = 'o' // reference
)

// Key names a row within a space. Empty names and a zero number are left out,
// so a key with fewer parts is a prefix of those with more.
type Key struct {
	Table  Table
	Names  [3]string
	Number int64
}

// Row is a pointer to one of the structs of the stored format.
type Row interface {
	msgp.Marshaler
	msgp.Unmarshaler
	msgp.Sizer
}

// Reader reads one space.
type Reader interface {
	// Get returns the row under key, or nil. If the row must be decoded, it is
	// decoded into what fresh returns.
	Get(key Key, fresh func() Row) Row
}

// State is one space, open for writing. Reads see earlier writes.
type State interface {
	Reader
	Put(key Key, row Row)
	Delete(key Key)
	// Clear deletes every row but that of TableSpace.
	Clear()
	// Names yields, in order, the names after the given one that complete prefix to
	// the key of a row, such as a collection's entities. Nothing may be written meanwhile.
	Names(prefix Key, after string) iter.Seq[string]
	// Undo drops the writes made since Mark returned mark.
	Mark() int
	Undo(mark int)
}

func get[T any, P interface {
	*T
	Row
}](r Reader, key Key) P {
	row, _ := r.Get(key, func() Row { return P(new(T)) }).(P)
	return row
}

func named(table Table, name string) Key {
	return Key{Table: table, Names: [3]string{name}}
}

func numbered(table Table, number int64) Key {
	return Key{Table: table, Number: number}
}

// CommitKey is the key of a commit.
func CommitKey(number int64) Key { return numbered(TableCommit, number) }

// RecordKey is the key of a record.
func RecordKey(collection, entity string) Key {
	return Key{Table: TableRecord, Names: [3]string{collection, entity}}
}

// GroupKey is the key of a field's open conflict.
func GroupKey(collection, entity, field string) Key {
	return Key{Table: TableGroup, Names: [3]string{collection, entity, field}}
}

func candidateKey(group string, commit int64) Key {
	return Key{Table: TableCandidate, Names: [3]string{group}, Number: commit}
}

// GetSpace returns the summary of the space, which is zero before its first write.
func GetSpace(r Reader) Space {
	if space := get[Space](r, Key{Table: TableSpace}); space != nil {
		return *space
	}
	return Space{}
}

// GetReplica returns a replica, which is zero before its first final mutation.
func GetReplica(r Reader, name string) Replica {
	if replica := get[Replica](r, named(TableReplica, name)); replica != nil {
		return *replica
	}
	return Replica{}
}

// GetRecord returns a live or deleted record, or nil.
func GetRecord(r Reader, collection, entity string) *Record {
	return get[Record](r, RecordKey(collection, entity))
}

// GetReceipt returns the commit of a mutation, or nil.
func GetReceipt(r Reader, id string) *Commit {
	receipt := get[Receipt](r, named(TableReceipt, id))
	if receipt == nil {
		return nil
	}
	return GetCommit(r, receipt.Commit)
}

// GetCommit returns a commit, or nil if it is pruned or yet to come.
func GetCommit(r Reader, number int64) *Commit {
	return get[Commit](r, CommitKey(number))
}

// GetCandidate returns the candidate that a member of a group names.
func GetCandidate(r Reader, group string, member Member) *Candidate {
	return get[Candidate](r, candidateKey(group, member.Commit))
}

// GetCapability returns a capability, which is zero until it is first stored.
func GetCapability(r Reader, name string) Capability {
	if capability := get[Capability](r, named(TableCapability, name)); capability != nil {
		return *capability
	}
	return Capability{}
}
