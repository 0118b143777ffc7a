package store

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/cockroachdb/pebble/v2"

	"github.com/synodsync/synod/internal/engine"
)

// Batch gathers one group's writes, and lets its reads see them. Rows stay
// decoded until Commit, so one that changes many times is written once. It is
// used again after each Commit, by one goroutine at a time.
//
// A read that fails returns nothing and sets Err, after which the caller must
// discard whatever it worked out, and stop.
type Batch struct {
	db    *DB
	span  Span
	cache cache

	// stored is opened by the first read that needs it, and closed by Commit.
	stored *View
	writes []write
	// latest gives the index in writes of the last write to each key.
	latest map[string]int
	// clears lists the indexes of the writes that delete a range.
	clears []int
	bytes  int
	err    error

	key, value []byte
}

type write struct {
	key string
	// row is nil for a delete.
	row   engine.Row
	table engine.Table
	// earlier is the index of the write that this one replaces, or -1.
	earlier  int
	replaced bool
	// end, if set, makes it a delete of all keys from key up to end.
	end string
}

// NewBatch returns the batch of the group with this span. There must be no other.
func (db *DB) NewBatch(span Span, cacheBytes int) *Batch {
	return &Batch{db: db, span: span, cache: newCache(cacheBytes), latest: map[string]int{}}
}

// Err returns the first read error.
func (b *Batch) Err() error { return b.err }

// Bytes is about how much memory the writes take.
func (b *Batch) Bytes() int { return b.bytes }

// PutOwn writes one of the group's own rows.
func (b *Batch) PutOwn(tag Tag, row engine.Row) {
	b.put(write{key: string(b.span.appendOwn(b.key[:0], tag)), row: row})
}

func (b *Batch) put(w write) {
	w.earlier = -1
	if i, ok := b.latest[w.key]; ok {
		w.earlier, b.writes[i].replaced = i, true
	}
	if w.end != "" {
		b.clears = append(b.clears, len(b.writes))
	}
	b.latest[w.key] = len(b.writes)
	b.writes = append(b.writes, w)
	b.bytes += len(w.key)
	if w.row != nil {
		b.bytes += w.row.Msgsize()
	}
}

func (b *Batch) clear(start, end string) { b.put(write{key: start, end: end}) }

// pending returns what the batch has done to key, if anything.
func (b *Batch) pending(key []byte) (row engine.Row, written bool) {
	i, written := b.latest[string(key)]
	for _, c := range b.clears {
		if (!written || c > i) && b.writes[c].key <= string(key) && string(key) < b.writes[c].end {
			return nil, true
		}
	}
	if !written {
		return nil, false
	}
	return b.writes[i].row, true
}

func (b *Batch) get(key []byte, table engine.Table, fresh func() engine.Row) engine.Row {
	if row, written := b.pending(key); written {
		return row
	}
	if hot(table) {
		if row := b.cache.get(key); row != nil {
			return row
		}
	}
	if b.stored == nil {
		var err error
		if b.stored, err = b.db.View(b.span); err != nil {
			b.fail(err)
			return nil
		}
	}
	row := b.stored.get(key, fresh)
	if row == nil {
		b.err = cmp.Or(b.err, b.stored.err)
		return nil
	}
	if hot(table) {
		b.cache.put(string(key), row)
	}
	return row
}

func (b *Batch) fail(err error) {
	if b.err == nil && err != nil {
		b.err = fmt.Errorf("read state: %w", err)
	}
}

// hot reports whether a row that is read once is likely to be read again.
func hot(table engine.Table) bool {
	switch table {
	case engine.TableSpace, engine.TableReplica, engine.TableRecord, engine.TableGroup, engine.TableCapability:
		return true
	default:
		return false
	}
}

func decode(key, value []byte, row engine.Row) error {
	if _, err := row.UnmarshalMsg(value); err != nil {
		return fmt.Errorf("decode row %q: %w", key, err)
	}
	return nil
}

// Mark returns a point to which Undo can go back, until the next Commit.
func (b *Batch) Mark() int { return len(b.writes) }

// Undo drops the writes made since a mark.
func (b *Batch) Undo(mark int) {
	for i := len(b.writes) - 1; i >= mark; i-- {
		w := b.writes[i]
		if w.end != "" {
			b.clears = b.clears[:len(b.clears)-1]
		}
		if w.earlier < 0 {
			delete(b.latest, w.key)
		} else {
			b.latest[w.key], b.writes[w.earlier].replaced = w.earlier, false
		}
	}
	clear(b.writes[mark:])
	b.writes = b.writes[:mark]
}

// Close lets go of what reads have opened. It is needed only if Commit does not follow them.
func (b *Batch) Close() {
	if b.stored != nil {
		b.err, b.stored = cmp.Or(b.err, b.stored.Close()), nil
	}
}

// Commit applies the writes and the position at once, without a sync.
func (b *Batch) Commit(position Position) error {
	if b.Close(); b.err != nil {
		return b.err
	}
	b.PutOwn(tagPosition, &position)
	batch := b.db.pebble.NewBatchWithSize(b.bytes)
	var err error
	for i := 0; i < len(b.writes) && err == nil; i++ {
		if w := &b.writes[i]; !w.replaced {
			err = b.add(batch, w)
		}
	}
	if err == nil {
		err = batch.Commit(pebble.NoSync)
	}
	clear(b.writes)
	clear(b.latest)
	b.writes, b.clears, b.bytes = b.writes[:0], b.clears[:0], 0
	if err = errors.Join(err, batch.Close()); err != nil {
		return fmt.Errorf("write state: %w", err)
	}
	return nil
}

func (b *Batch) add(batch *pebble.Batch, w *write) (err error) {
	b.key = append(b.key[:0], w.key...)
	switch {
	case w.end != "":
		b.cache.deleteRange(w.key, w.end)
		return batch.DeleteRange(b.key, []byte(w.end), nil)
	case w.row == nil:
		b.cache.delete(w.key)
		return batch.Delete(b.key, nil)
	}
	// A new record is seldom written again soon, so it is not cached until it is read.
	if hot(w.table) && (w.table != engine.TableRecord || b.cache.has(w.key)) {
		b.cache.put(w.key, w.row)
	}
	if b.value, err = w.row.MarshalMsg(b.value[:0]); err != nil {
		return err
	}
	return batch.Set(b.key, b.value, nil)
}

// Forget empties the cache, after the state was replaced underneath it.
func (b *Batch) Forget() { b.cache.deleteRange(string(b.span.start), string(b.span.end)) }

// Space returns one space as the engine sees it.
func (b *Batch) Space(name string) engine.State {
	return &spaceBatch{batch: b, keys: b.span.keysOf(name)}
}

type spaceBatch struct {
	batch *Batch
	keys  spaceKeys
}

func (s *spaceBatch) encode(key engine.Key) []byte {
	s.batch.key = s.keys.append(s.batch.key[:0], key)
	return s.batch.key
}

func (s *spaceBatch) Get(key engine.Key, fresh func() engine.Row) engine.Row {
	return s.batch.get(s.encode(key), key.Table, fresh)
}

func (s *spaceBatch) Put(key engine.Key, row engine.Row) {
	s.batch.put(write{key: string(s.encode(key)), row: row, table: key.Table})
}

func (s *spaceBatch) Delete(key engine.Key) { s.Put(key, nil) }

func (s *spaceBatch) Mark() int     { return s.batch.Mark() }
func (s *spaceBatch) Undo(mark int) { s.batch.Undo(mark) }

func (s *spaceBatch) Clear() {
	prefix := s.keys.appendPrefix(nil)
	s.batch.clear(string(prefix), string(prefixEnd(prefix)))
}
