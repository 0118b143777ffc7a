package inprocess

import (
	"strings"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// stickingFS never finishes closing a write-ahead log whose sync has failed.
// Pebble would panic next, and so end all the nodes, where only one has failed.
type stickingFS struct{ vfs.FS }

func (fs stickingFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := fs.FS.Create(name, category)
	return stick(name, file), err
}

func (fs stickingFS) ReuseForWrite(old, name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := fs.FS.ReuseForWrite(old, name, category)
	return stick(name, file), err
}

func stick(name string, file vfs.File) vfs.File {
	if file == nil || !strings.HasSuffix(name, ".log") {
		return file
	}
	return &stickingFile{File: file}
}

type stickingFile struct {
	vfs.File
	failed atomic.Bool
}

func (f *stickingFile) Sync() error { return f.note(f.File.Sync()) }

func (f *stickingFile) SyncData() error { return f.note(f.File.SyncData()) }

func (f *stickingFile) note(err error) error {
	if err != nil {
		f.failed.Store(true)
	}
	return err
}

func (f *stickingFile) Close() error {
	if f.failed.Load() {
		select {}
	}
	return f.File.Close()
}
