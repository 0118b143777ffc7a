package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// Write stores what is settled, with its position, at once. It may not be synced.
func (b *Batch) Write() error {
	j := &b.journal
	if b.endReads(); b.err != nil || j.settled == 0 {
		return b.err
	}
	b.refreshCache()
	if err := b.store(); err != nil {
		b.err = fmt.Errorf("write state: %w", err)
	}
	j.dropSettled()
	return b.err
}

func (b *Batch) refreshCache() {
	j := &b.journal
	for i := range j.settled {
		w := &j.writes[i]
		switch key := w.key.of(j.keys); {
		case w.clears:
			b.cache.deleteRange(string(key), string(w.value.of(j.keys)))
		case w.replaced || !hot(w.table):
		case w.row != nil:
			b.cache.put(string(key), w.row)
		case b.cache.has(key):
			b.cache.delete(string(key))
		}
	}
}

func (b *Batch) store() error {
	if j := &b.journal; j.settledBytes < b.db.TableBytes || len(j.clears) > 0 || !b.db.keepsUp() {
		return b.commit()
	}
	t := tables{db: b.db, kind: "write"}
	defer t.Discard()
	if err := errors.Join(b.journal.inOrder(t.add), t.finish()); vfs.IsNoSpaceError(err) {
		// Pebble flushes a memtable once there is room again.
		t.Discard()
		return b.commit()
	} else if err != nil {
		return err
	}
	return b.db.pebble.Ingest(context.Background(), t.paths)
}

func (b *Batch) commit() (err error) {
	j := &b.journal
	batch := b.db.pebble.NewBatchWithSize(j.settledBytes)
	defer func() { err = errors.Join(err, batch.Close()) }()
	for _, i := range j.clears {
		if w := &j.writes[i]; int(i) < j.settled && err == nil {
			err = batch.DeleteRange(w.key.of(j.keys), w.value.of(j.keys), nil)
		}
	}
	if err == nil {
		err = j.inOrder(func(key, value []byte) error {
			if len(value) == 0 {
				return batch.Delete(key, nil)
			}
			return batch.Set(key, value, nil)
		})
	}
	if err != nil {
		return err
	}
	return batch.Commit(pebble.NoSync)
}
