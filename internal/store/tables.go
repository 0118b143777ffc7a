package store

import (
	"fmt"

	"github.com/cockroachdb/pebble/v2/objstorage/objstorageprovider"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"
)

const stagedFileBytes = 64 << 20

// tables writes sorted rows to files that the database can take over as they are.
type tables struct {
	db *DB
	// kind starts the files' names.
	kind  string
	paths []string
	// table is being written, and has taken this many bytes.
	table *sstable.Writer
	bytes int
}

// add takes no value for a deletion.
func (t *tables) add(key, value []byte) (err error) {
	if t.table == nil {
		if err := t.begin(); err != nil {
			return err
		}
	}
	if len(value) == 0 {
		err = t.table.Delete(key)
	} else {
		err = t.table.Set(key, value)
	}
	if t.bytes += len(key) + len(value); err == nil && t.bytes >= stagedFileBytes {
		return t.finish()
	}
	return err
}

func (t *tables) begin() error {
	options := t.db.options
	path := options.FS.PathJoin(t.db.staging, fmt.Sprintf("%s-%d.sst", t.kind, t.db.stages.Add(1)))
	file, err := options.FS.Create(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	t.paths, t.bytes = append(t.paths, path), 0
	// Syncing as it goes keeps one large sync from holding up the Raft log's.
	file = vfs.NewSyncingFile(file, vfs.SyncingFileOptions{BytesPerSync: options.BytesPerSync})
	t.table = sstable.NewWriter(objstorageprovider.NewFileWritable(file), options.MakeWriterOptions(0, t.db.pebble.TableFormat()))
	return nil
}

func (t *tables) finish() error {
	table := t.table
	if t.table = nil; table == nil {
		return nil
	}
	return table.Close()
}

// Discard removes the files that the database has not taken over.
func (t *tables) Discard() {
	for _, path := range t.paths {
		// One left behind goes at the next start.
		_ = t.db.options.FS.Remove(path)
	}
}
