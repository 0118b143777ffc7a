package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/objstorage/objstorageprovider"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"
)

const stagedFileBytes = 64 << 20

// Staged is a group's state, received whole and verified, but not yet in use.
type Staged struct {
	Position Position

	db    *DB
	span  Span
	paths []string
	table *sstable.Writer
}

// Stage writes an export into files that Install can take over at once. The
// caller must call Discard when it is done with them.
func (db *DB) Stage(span Span, export io.Reader) (*Staged, error) {
	s := &Staged{db: db, span: span}
	positionKey := span.appendOwn(nil, tagPosition)
	err := ReadExport(export, func(key, value []byte) error {
		if !span.contains(key) {
			return fmt.Errorf("%w: it has a key of another group", ErrDamaged)
		}
		if bytes.Equal(key, positionKey) {
			if err := decode(key, value, &s.Position); err != nil {
				return fmt.Errorf("%w: %w", ErrDamaged, err)
			}
		}
		return s.add(key, value)
	})
	if err = errors.Join(err, s.closeTable()); err == nil && s.Position.Index == 0 {
		err = fmt.Errorf("%w: it has no position", ErrDamaged)
	}
	if err != nil {
		s.Discard()
		return nil, fmt.Errorf("stage state: %w", err)
	}
	return s, nil
}

func (s *Staged) add(key, value []byte) error {
	if s.table == nil {
		fs := s.db.options.FS
		path := fs.PathJoin(s.db.staging, fmt.Sprintf("%d.sst", s.db.stages.Add(1)))
		file, err := fs.Create(path, vfs.WriteCategoryUnspecified)
		if err != nil {
			return err
		}
		s.paths = append(s.paths, path)
		// Syncing as it goes keeps one large sync from holding up the Raft log's.
		file = vfs.NewSyncingFile(file, vfs.SyncingFileOptions{BytesPerSync: s.db.options.BytesPerSync})
		s.table = sstable.NewWriter(objstorageprovider.NewFileWritable(file), s.db.options.MakeWriterOptions(0, s.db.pebble.TableFormat()))
	}
	if err := s.table.Set(key, value); err != nil {
		return err
	}
	if s.table.Raw().EstimatedSize() >= stagedFileBytes {
		return s.closeTable()
	}
	return nil
}

func (s *Staged) closeTable() error {
	table := s.table
	if s.table = nil; table == nil {
		return nil
	}
	return table.Close()
}

// Install replaces the group's state, atomically and durably.
func (s *Staged) Install() error {
	span := pebble.KeyRange{Start: s.span.start, End: s.span.end}
	if _, err := s.db.pebble.IngestAndExcise(context.Background(), s.paths, nil, nil, span); err != nil {
		return fmt.Errorf("install state: %w", err)
	}
	return s.db.Sync()
}

// Discard removes the files that Install has not taken over.
func (s *Staged) Discard() {
	for _, path := range s.paths {
		// One left behind goes at the next start.
		_ = s.db.options.FS.Remove(path)
	}
}
