// Package store keeps the state of a node's Raft groups in one Pebble database.
//
// Each group owns a span of keys. Its rows change in batches that also hold its
// position in the log, so the state on disk is always a snapshot. A crash may
// take the latest batches: the Raft log has what they held.
package store

import (
	"fmt"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"

	"github.com/synodsync/synod/internal/disk"
)

// Format is the version of the keys here and of the rows stored under them.
const Format = 1

// MemtableBytes is the size of one memtable. They are taken from the cache.
const MemtableBytes = 16 << 20

// DB is the state database.
type DB struct {
	// From TableBytes on, a write becomes a table of its own. That spares it the
	// write-ahead log and the memtable, which cost as much again.
	TableBytes int

	pebble  *pebble.DB
	options *pebble.Options
	staging string
	stages  atomic.Int64
}

// Open opens the database in dir.
func Open(d disk.Disk, dir string) (*DB, error) {
	options := &pebble.Options{
		MemTableSize:                MemtableBytes,
		MemTableStopWritesThreshold: 4,
		// A deep first level has fewer bytes rewritten. It slows a lookup, but the
		// filter spares most writes theirs.
		L0CompactionThreshold: 16,
		L0StopWritesThreshold: 36,
		LBaseMaxBytes:         256 << 20,
	}
	options.TargetFileSizes[0] = 8 << 20
	options.Levels[0] = pebble.LevelOptions{BlockSize: 16 << 10, FilterPolicy: bloom.FilterPolicy(10)}
	options.ApplyCompressionSettings(func() pebble.DBCompressionSettings { return pebble.DBCompressionFastest })
	db, err := d.Open(dir, Format, options)
	if err != nil {
		return nil, err
	}
	// What was staged before a crash is of no use.
	staging := d.FS.PathJoin(dir, "staging")
	if err = d.FS.RemoveAll(staging); err == nil {
		err = d.FS.MkdirAll(staging, 0o700)
	}
	if err != nil {
		_ = db.Close()
		return nil, fmt.Errorf("clear %s: %w", staging, err)
	}
	return &DB{TableBytes: 2 << 20, pebble: db, options: options, staging: staging}, nil
}

// keepsUp reports whether compactions do. Only writes through the memtable wait
// for them when they do not.
func (db *DB) keepsUp() bool {
	return int(db.pebble.Metrics().Levels[0].Sublevels) < db.options.L0StopWritesThreshold
}

// Sync makes durable all that batches have written.
func (db *DB) Sync() error {
	return db.pebble.LogData(nil, pebble.Sync)
}

// Close closes the database. No view may be open.
func (db *DB) Close() error {
	return db.pebble.Close()
}
