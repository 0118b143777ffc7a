package store

import (
	"bytes"
	"errors"
	"hash/maphash"
	"iter"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/synodsync/synod/internal/engine"
)

// Names implements [engine.State], by merging the batch's keys with the stored ones.
func (s *spaceBatch) Names(under engine.Key, after string) iter.Seq[string] {
	return func(yield func(string) bool) {
		b := s.batch
		b.listed = true
		prefix := s.keys.append(nil, under)
		start := string(prefix) + after + "\x01"
		emit := func(key string) bool {
			row, encoded, written := b.journal.find([]byte(key), uint32(maphash.String(b.seed, key)))
			return written && row == nil && len(encoded) == 0 || yield(key[len(prefix):len(key)-1])
		}
		pending := b.pendingKeys(string(prefix), start)

		stored, err := b.db.pebble.NewIter(&pebble.IterOptions{LowerBound: []byte(start), UpperBound: prefixEnd(prefix)})
		if !b.check(err) {
			return
		}
		defer func() { b.check(errors.Join(stored.Error(), stored.Close())) }()
		for more := stored.First(); more || len(pending) > 0; {
			var key string
			if more && (len(pending) == 0 || string(stored.Key()) <= pending[0]) {
				// In one assignment, Go may copy the key only after Next has replaced it.
				key = string(stored.Key())
				more = stored.Next()
			} else {
				key = pending[0]
			}
			if len(pending) > 0 && pending[0] == key {
				pending = pending[1:]
			}
			if !emit(key) {
				return
			}
		}
	}
}

func (b *Batch) pendingKeys(prefix, start string) (keys []string) {
	for i := range b.journal.writes {
		if key := b.journal.writes[i].key.of(b.journal.keys); string(key) >= start && bytes.HasPrefix(key, []byte(prefix)) {
			keys = append(keys, string(key))
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
