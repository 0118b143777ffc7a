package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/cockroachdb/pebble/v2"
)

// Staged is a group's state, received whole and verified, but not yet in use.
type Staged struct {
	Position Position

	tables
	span Span
}

// Stage writes an export into files that Install can take over at once. The
// caller must call Discard when it is done with them.
func (db *DB) Stage(span Span, export io.Reader) (*Staged, error) {
	s := &Staged{tables: tables{db: db, kind: "snapshot"}, span: span}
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
	if err = errors.Join(err, s.finish()); err == nil && s.Position.Index == 0 {
		err = fmt.Errorf("%w: it has no position", ErrDamaged)
	}
	if err != nil {
		s.Discard()
		return nil, fmt.Errorf("stage state: %w", err)
	}
	return s, nil
}

// Install replaces the group's state, atomically and durably.
func (s *Staged) Install() error {
	span := pebble.KeyRange{Start: s.span.start, End: s.span.end}
	if _, err := s.db.pebble.IngestAndExcise(context.Background(), s.paths, nil, nil, span); err != nil {
		return fmt.Errorf("install state: %w", err)
	}
	return s.db.Sync()
}
