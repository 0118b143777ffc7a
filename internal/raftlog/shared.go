// Package raftlog stores Raft logs, terms and votes.
//
// An entry, term or vote is on disk when its write returns, but for a leader's
// [Log.StoreEarly]. A write that fails or hangs stops the node. The shards of a
// node share one Pebble database, so one sync serves them all; the directory has
// a bolt file of its own.
package raftlog

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/cockroachdb/pebble/v2"
	"github.com/hashicorp/raft"

	"github.com/synodsync/synod/internal/disk"
)

// Format is the version of the keys and values in the shared database:
//
//	'n'                   the node's own record
//	'r' replica 'e' index term, type, extensions' length, extensions, data
//	'r' replica 's' name  a term or a vote
const Format = 1

// MemtableBytes is the size of one memtable. They are taken from the cache.
const MemtableBytes = 16 << 20

const nodeKey = "n"

// Shared is the database that a node's shards share.
type Shared struct {
	db *pebble.DB
}

// OpenShared opens the database in dir.
func OpenShared(d disk.Disk, dir string) (*Shared, error) {
	options := &pebble.Options{
		MemTableSize:                MemtableBytes,
		MemTableStopWritesThreshold: 4,
		L0CompactionThreshold:       16,
		L0StopWritesThreshold:       1000,
		LBaseMaxBytes:               1 << 30,
	}
	options.TargetFileSizes[0] = MemtableBytes
	options.Experimental.SpanPolicyFunc = splitByReplica
	options.Levels[0].BlockSize = 32 << 10
	options.ApplyCompressionSettings(func() pebble.DBCompressionSettings { return pebble.DBCompressionNone })
	db, err := d.Open(dir, Format, options)
	if err != nil {
		return nil, err
	}
	return &Shared{db: db}, nil
}

// splitByReplica ends a file where a replica's entries do. Its files then follow
// one another with no overlap, so none is rewritten before it is trimmed.
func splitByReplica(start []byte) (policy pebble.SpanPolicy, end []byte, err error) {
	const kindAt = len("r") + 4
	if len(start) <= kindAt || start[0] != 'r' {
		return policy, append(slices.Clip(start), 0), nil
	}
	return policy, append(start[:kindAt:kindAt], start[kindAt]+1), nil
}

// Close closes the database.
func (s *Shared) Close() error { return s.db.Close() }

// Node returns what SetNode stored last, or nil. It lies beside the votes, so a
// node that loses them loses its identity too.
func (s *Shared) Node() ([]byte, error) { return disk.Get(s.db, []byte(nodeKey)) }

// SetNode stores the node's own record.
func (s *Shared) SetNode(record []byte) error { return s.db.Set([]byte(nodeKey), record, pebble.Sync) }

// Replica returns the store of the replica with this number.
func (s *Shared) Replica(number uint32) Store {
	return &section{db: s.db, prefix: replicaPrefix(number)}
}

// Drop deletes a replica's entries, term and vote. It must never run again.
func (s *Shared) Drop(number uint32) error {
	all := pebble.KeyRange{Start: []byte(replicaPrefix(number)), End: []byte(replicaPrefix(number + 1))}
	if err := s.db.Excise(context.Background(), all); err != nil {
		return err
	}
	return s.db.LogData(nil, pebble.Sync)
}

func replicaPrefix(number uint32) string {
	return string(binary.BigEndian.AppendUint32([]byte{'r'}, number))
}

// section is one replica's part of the shared database.
type section struct {
	db     *pebble.DB
	prefix string
}

func (s *section) entryKey(index uint64) []byte {
	return binary.BigEndian.AppendUint64(append(append(make([]byte, 0, 16), s.prefix...), 'e'), index)
}

func (s *section) edge(seek func(*pebble.Iterator) bool) (index uint64, err error) {
	it, err := s.db.NewIter(&pebble.IterOptions{LowerBound: []byte(s.prefix + "e"), UpperBound: []byte(s.prefix + "f")})
	if err != nil {
		return 0, err
	}
	if seek(it) {
		index = binary.BigEndian.Uint64(it.Key()[len(s.prefix)+1:])
	}
	return index, it.Close()
}

func (s *section) FirstIndex() (uint64, error) { return s.edge((*pebble.Iterator).First) }
func (s *section) LastIndex() (uint64, error)  { return s.edge((*pebble.Iterator).Last) }

const entryHeaderBytes = 8 + 1 + 1

func (s *section) GetLog(index uint64, log *raft.Log) error {
	value, err := disk.Get(s.db, s.entryKey(index))
	switch {
	case err != nil:
		return err
	case value == nil:
		return raft.ErrLogNotFound
	case len(value) < entryHeaderBytes || len(value) < entryHeaderBytes+int(value[9]):
		return fmt.Errorf("%w: entry %d is cut short", disk.ErrCorrupt, index)
	}
	data := entryHeaderBytes + int(value[9])
	*log = raft.Log{
		Index: index, Term: binary.BigEndian.Uint64(value), Type: raft.LogType(value[8]),
		Extensions: value[entryHeaderBytes:data], Data: value[data:],
	}
	return nil
}

func (s *section) StoreLog(log *raft.Log) error { return s.StoreLogs([]*raft.Log{log}) }

func (s *section) StoreLogs(logs []*raft.Log) error {
	batch := s.db.NewBatch()
	for _, log := range logs {
		key := s.entryKey(log.Index)
		set := batch.SetDeferred(len(key), entryHeaderBytes+len(log.Extensions)+len(log.Data))
		copy(set.Key, key)
		binary.BigEndian.PutUint64(set.Value, log.Term)
		set.Value[8], set.Value[9] = byte(log.Type), byte(len(log.Extensions))
		copy(set.Value[entryHeaderBytes:], log.Extensions)
		copy(set.Value[entryHeaderBytes+len(log.Extensions):], log.Data)
		if err := set.Finish(); err != nil {
			return errors.Join(err, batch.Close())
		}
	}
	return errors.Join(batch.Commit(pebble.Sync), batch.Close())
}

// DeleteRange may not be synced: the write that replaces the entries brings a
// sync, and trimmed entries do no harm if they come back.
func (s *section) DeleteRange(first, last uint64) error {
	files, err := s.db.NewIter(&pebble.IterOptions{LowerBound: s.entryKey(last), UpperBound: s.entryKey(last + 1), OnlyReadGuaranteedDurable: true})
	if err != nil {
		return err
	}
	flushed := files.First()
	if err := files.Close(); err != nil {
		return err
	}
	// A tombstone would free the entries in files only by a compaction. Excising
	// those in a memtable would force a flush.
	if flushed {
		return s.db.Excise(context.Background(), pebble.KeyRange{Start: s.entryKey(first), End: s.entryKey(last + 1)})
	}
	return s.db.DeleteRange(s.entryKey(first), s.entryKey(last+1), pebble.NoSync)
}

func (s *section) Get(name []byte) ([]byte, error) {
	return disk.Get(s.db, append([]byte(s.prefix+"s"), name...))
}

func (s *section) Set(name, value []byte) error {
	return s.db.Set(append([]byte(s.prefix+"s"), name...), value, pebble.Sync)
}
