package testcluster

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
)

// ErrDisk is the error of a disk that has been made to fail.
var ErrDisk = errors.New("injected disk failure")

// Disk is a node's data folder. The Pebble databases are in memory. bolt needs a
// real file, so the directory's log never stalls, fails or loses a write.
type Disk struct {
	dir  string
	used atomic.Uint64
	// NoSnapshots, while set, makes it fail to store any snapshot that arrives.
	NoSnapshots atomic.Bool

	mu      sync.Mutex
	changed *sync.Cond
	memory  *vfs.MemFS
	stalled bool
	failing bool
}

func newDisk(dir string) *Disk {
	d := &Disk{dir: dir, memory: vfs.NewCrashableMem()}
	d.changed = sync.NewCond(&d.mu)
	return d
}

// Stall makes every sync wait until Mend.
func (d *Disk) Stall() { d.set(true, false) }

// Fail makes syncs fail until Mend. Pebble panics if it cannot start a new
// write-ahead log, which would end the whole process. The state starts one often,
// so its syncs hang instead, but for those of tables.
func (d *Disk) Fail() { d.set(false, true) }

// Mend undoes Stall and Fail.
func (d *Disk) Mend() { d.set(false, false) }

func (d *Disk) set(stalled, failing bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.stalled, d.failing = stalled, failing
	d.changed.Broadcast()
}

// Remove deletes a file or folder from the data folder of a stopped node.
func (d *Disk) Remove(name string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	path := filepath.Join(d.dir, name)
	return errors.Join(d.memory.RemoveAll(path), os.RemoveAll(path))
}

// mount returns the file system for one run. After a crash it leads nowhere.
func (d *Disk) mount() (vfs.FS, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	memory := d.memory
	faults := errorfs.InjectorFunc(func(op errorfs.Op) error { return d.admit(memory, op) })
	return errorfs.Wrap(sizedFS{undividedFS{memory, &d.mu}, d}, faults), makeDurably(memory, d.dir)
}

func makeDurably(fs vfs.FS, dir string) error {
	if err := fs.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for parent := fs.PathDir(dir); parent != dir; dir, parent = parent, fs.PathDir(parent) {
		folder, err := fs.OpenDir(parent)
		if err == nil {
			err = errors.Join(folder.Sync(), folder.Close())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *Disk) admit(memory *vfs.MemFS, op errorfs.Op) error {
	if op.Kind == errorfs.OpCreate && d.NoSnapshots.Load() && strings.HasPrefix(filepath.Base(op.Path), "snapshot-") {
		return ErrDisk
	}
	if op.Kind != errorfs.OpFileSync && op.Kind != errorfs.OpFileSyncData && op.Kind != errorfs.OpFileSyncTo {
		return d.checkSpace(op)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	inState := filepath.Base(op.Path) == "state" || filepath.Base(filepath.Dir(op.Path)) == "state"
	for (d.stalled || d.failing && inState && filepath.Ext(op.Path) != ".sst") && d.memory == memory {
		d.changed.Wait()
	}
	if d.failing && d.memory == memory {
		return ErrDisk
	}
	return nil
}

// crash replaces the disk with a copy, and leaves the original to the run that
// is ending. No sync can begin meanwhile, so the copy's parts agree.
func (d *Disk) crash(keptPercent int, random *rand.Rand) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	defer d.changed.Broadcast()
	files, err := os.ReadDir(d.dir)
	if errors.Is(err, os.ErrNotExist) {
		err = nil
	}
	for _, file := range files {
		if !file.IsDir() {
			err = errors.Join(err, replaceWithCopy(filepath.Join(d.dir, file.Name())))
		}
	}
	d.memory = d.memory.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: keptPercent, RNG: random})
	return err
}

// replaceWithCopy reads until two readings agree, since a write may be under way.
func replaceWithCopy(path string) error {
	for last := []byte(nil); ; {
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if bytes.Equal(data, last) {
			return errors.Join(os.Remove(path), os.WriteFile(path, data, 0o600))
		}
		last = data
	}
}

func (d *Disk) wipe() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.memory = vfs.NewCrashableMem()
	return os.RemoveAll(d.dir)
}

// undividedFS keeps a crash out of the two calls in which MemFS takes a read
// lock twice. Between the two, CrashClone would deadlock.
type undividedFS struct {
	vfs.FS
	crashing sync.Locker
}

func (fs undividedFS) Link(from, to string) error {
	fs.crashing.Lock()
	defer fs.crashing.Unlock()
	return fs.FS.Link(from, to)
}

func (fs undividedFS) ReuseForWrite(from, to string, category vfs.DiskWriteCategory) (vfs.File, error) {
	fs.crashing.Lock()
	defer fs.crashing.Unlock()
	return fs.FS.ReuseForWrite(from, to, category)
}
