package testcluster

import (
	"io/fs"
	"strings"
	"syscall"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
)

// Amounts of free space, for [Disk.SetFree].
const (
	// Roomy is what a new disk has.
	Roomy = 1 << 40
	// Short makes a node take no new writes, and Full makes it stop copying others'.
	Short = 200 << 20
	Full  = 1 << 20
)

// SetFree sets the free space that the disk reports from now on, across restarts.
// At 0, writing a table also fails, as it would on a real disk. Logs are still
// written, since Pebble answers their failure with a panic.
func (d *Disk) SetFree(bytes uint64) { d.used.Store(Roomy - bytes) }

// sizedFS is a file system with its disk's free space.
type sizedFS struct {
	vfs.FS
	disk *Disk
}

func (s sizedFS) GetDiskUsage(string) (vfs.DiskUsage, error) {
	used := s.disk.used.Load()
	return vfs.DiskUsage{TotalBytes: Roomy, UsedBytes: used, AvailBytes: Roomy - used}, nil
}

func (d *Disk) checkSpace(op errorfs.Op) error {
	if op.Kind == errorfs.OpFileWrite && d.used.Load() == Roomy && strings.HasSuffix(op.Path, ".sst") {
		return &fs.PathError{Op: "write", Path: op.Path, Err: syscall.ENOSPC}
	}
	return nil
}
