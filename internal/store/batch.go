package store

import (
	"cmp"
	"fmt"
	"hash/maphash"

	"github.com/synodsync/synod/internal/engine"
)

// Batch gathers one group's writes, and lets its reads see them. They can be
// undone until Settle, and views see them after Write. It lasts as long as its
// group, and is used by one goroutine at a time.
//
// A read that fails returns nothing and sets Err, after which the caller must
// discard whatever it worked out, and stop.
type Batch struct {
	db   *DB
	span Span

	// A read asks these in turn.
	filter  filter
	journal journal
	cache   cache
	// stored is opened by the first read that needs it, and closed by Settle and Write.
	stored *View

	// listed says that names have been listed since Settle.
	listed bool

	seed maphash.Seed
	key  []byte
	err  error
}

// NewBatch returns the batch of the group with this span. There must be no other.
// It caches cacheBytes of rows, and takes up to twice as much for its filter,
// and that again while it builds a new one.
func (db *DB) NewBatch(span Span, cacheBytes int) *Batch {
	return &Batch{
		db: db, span: span, seed: maphash.MakeSeed(),
		filter: filter{maxWords: cacheBytes / 4}, journal: journal{latest: map[uint32]int32{}}, cache: newCache(cacheBytes),
	}
}

// Err returns the first error of a read or a write.
func (b *Batch) Err() error { return b.err }

// OpenBytes is about how much memory the writes since Settle take.
func (b *Batch) OpenBytes() int { return b.journal.openBytes }

// SettledBytes is about how much memory the settled writes take until Write.
func (b *Batch) SettledBytes() int { return b.journal.settledBytes }

// PutOwn writes one of the group's own rows.
func (b *Batch) PutOwn(tag Tag, row engine.Row) {
	b.key = b.span.appendOwn(b.key[:0], tag)
	b.put(b.key, 0, row)
}

func (b *Batch) put(key []byte, table engine.Table, row engine.Row) {
	hash := maphash.Bytes(b.seed, key)
	if filtered(table) {
		b.filter.add(hash)
	}
	w := write{row: row, table: table, hash: uint32(hash), hot: hot(table)}
	if _, restored := row.(*encodedRow); restored {
		w.hot = false
	} else if table == engine.TableRecord {
		// A new record is seldom written again soon.
		w.hot = b.cache.has(key) || b.journal.last(w.hash) >= 0
	}
	b.journal.add(key, w)
}

func (b *Batch) clear(start, end []byte) {
	b.journal.add(start, write{clears: true, value: b.journal.addKey(end)})
}

func (b *Batch) get(key []byte, table engine.Table, fresh func() engine.Row) engine.Row {
	hash := maphash.Bytes(b.seed, key)
	if filtered(table) && b.filter.rulesOut(hash) {
		return nil
	}
	row, encoded, found := b.journal.find(key, uint32(hash))
	if restored, ok := row.(*encodedRow); ok {
		encoded = *restored
	}
	if len(encoded) > 0 {
		if row = fresh(); !b.check(decode(key, encoded, row)) {
			return nil
		}
	}
	if found {
		return row
	}
	if hot(table) {
		if row = b.cache.get(key); row != nil {
			return row
		}
	}
	switch row = b.load(key, fresh); {
	case row == nil && filtered(table):
		b.filter.misses++
	case row != nil && hot(table):
		b.cache.put(string(key), row)
	}
	return row
}

func (b *Batch) load(key []byte, fresh func() engine.Row) engine.Row {
	if b.stored == nil {
		var err error
		if b.stored, err = b.db.view(b.span, b.filter.bits == nil); !b.check(err) {
			return nil
		}
	}
	row := b.stored.get(key, fresh)
	b.err = cmp.Or(b.err, b.stored.err)
	return row
}

func (b *Batch) check(err error) bool {
	if b.err == nil && err != nil {
		b.err = fmt.Errorf("read state: %w", err)
	}
	return err == nil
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

// Mark returns a point to which Undo can go back, until the next Settle.
func (b *Batch) Mark() int { return len(b.journal.writes) - b.journal.settled }

// Undo drops the writes made since a mark.
func (b *Batch) Undo(mark int) { b.journal.undo(b.journal.settled + mark) }

// Settle ends the writes that bring the state to a position. They stay in memory.
func (b *Batch) Settle(position Position) error {
	if b.endReads(); b.err != nil {
		return b.err
	}
	b.PutOwn(tagPosition, &position)
	if err := b.journal.settle(); err != nil {
		b.err = fmt.Errorf("write state: %w", err)
		return b.err
	}
	// Each read looks at all of the journal's ranges, and each listing at all of its keys.
	if b.check(b.tendFilter()); len(b.journal.clears) > 0 || b.listed {
		b.listed = false
		return b.Write()
	}
	return b.err
}

func (b *Batch) endReads() {
	if b.stored != nil {
		b.err, b.stored = cmp.Or(b.err, b.stored.Close()), nil
	}
}

// Close lets go of what the batch has open. It writes nothing.
func (b *Batch) Close() {
	b.endReads()
	b.filter.forget()
}

// Forget drops what the batch knows of the state, which is about to be replaced.
func (b *Batch) Forget() {
	b.cache.deleteRange(string(b.span.start), string(b.span.end))
	b.filter.forget()
}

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
	s.batch.put(s.encode(key), key.Table, row)
}

func (s *spaceBatch) Delete(key engine.Key) { s.Put(key, nil) }

func (s *spaceBatch) Mark() int     { return s.batch.Mark() }
func (s *spaceBatch) Undo(mark int) { s.batch.Undo(mark) }

func (s *spaceBatch) Clear() {
	prefix := s.keys.appendPrefix(nil)
	s.batch.clear(prefix, prefixEnd(prefix))
}
