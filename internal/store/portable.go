package store

import (
	"bytes"
	"context"
	"fmt"

	"github.com/cockroachdb/pebble/v2"

	"github.com/synodsync/synod/internal/engine"
)

// Portable names a key of a shard's export in a way that holds for any number of
// shards: by its space, and the rest. The rest is empty for the space's summary.
// The shard's own rows have no such name.
func Portable(key []byte) (space, rest []byte, ok bool) {
	const section = 3
	switch {
	case len(key) <= section+1 || key[0] != shardArea:
		return nil, nil, false
	case key[section] == ownSection:
		return key[section+2:], nil, Tag(key[section+1]) == tagSpaces
	default:
		return bytes.Cut(key[section+1:], []byte{0})
	}
}

// PutPortable writes a row under the name that Portable gave its key.
func (b *Batch) PutPortable(space string, rest, value []byte) {
	keys, table := b.span.keysOf(space), engine.TableSpace
	if len(rest) == 0 {
		b.key = keys.append(b.key[:0], engine.Key{Table: table})
	} else {
		b.key, table = append(keys.appendPrefix(b.key[:0]), rest...), engine.Table(rest[0])
	}
	b.put(b.key, table, new(encodedRow(value)))
}

type encodedRow []byte

func (r *encodedRow) MarshalMsg(dst []byte) ([]byte, error) { return append(dst, *r...), nil }
func (r *encodedRow) Msgsize() int                          { return len(*r) }

func (r *encodedRow) UnmarshalMsg(src []byte) ([]byte, error) {
	*r = append((*r)[:0], src...)
	return nil, nil
}

// ClearSpaces deletes every space of the shard.
func (b *Batch) ClearSpaces() {
	b.clear(b.span.appendOwn(nil, tagSpaces), b.span.end)
}

// Wipe deletes all of a group's state, durably. Its FSM must be closed.
func (db *DB) Wipe(span Span) error {
	if err := db.pebble.Excise(context.Background(), pebble.KeyRange{Start: span.start, End: span.end}); err != nil {
		return fmt.Errorf("wipe state: %w", err)
	}
	return db.Sync()
}
