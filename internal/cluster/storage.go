package cluster

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/google/uuid"

	"github.com/synodsync/synod/internal/disk"
	"github.com/synodsync/synod/internal/raftlog"
	"github.com/synodsync/synod/internal/store"
)

// What a data folder holds.
const (
	lockFile      = "LOCK"
	logFolder     = "log"
	stateFolder   = "state"
	scratchFolder = "scratch"
	directoryFile = "directory.db"
)

// storage is a node's data folder.
type storage struct {
	id       string
	disk     disk.Disk
	logs     *raftlog.Shared
	bolt     raftlog.Bolt
	state    *store.DB
	watchdog *raftlog.Watchdog
	closers  []io.Closer

	changing sync.Mutex
	self     atomic.Pointer[identity]
}

// open must be followed by Close, even if it fails.
func (s *storage) open(config *Config, fail func(error)) (err error) {
	dir := config.DataDir
	if err := s.lock(config); err != nil {
		return err
	}
	if err := errors.Join(setAside(config), config.FS.RemoveAll(filepath.Join(dir, scratchFolder))); err != nil {
		return err
	}
	// Each database has a memtable in use and one being flushed or kept for reuse.
	cache := pebble.NewCache(config.CacheBytes + 2*(store.MemtableBytes+raftlog.MemtableBytes))
	s.closers = append(s.closers, closerFunc(cache.Unref))
	s.disk = disk.Disk{FS: config.FS, Cache: cache, Log: config.Log, Fail: fail}

	if s.logs, err = raftlog.OpenShared(s.disk, filepath.Join(dir, logFolder)); err != nil {
		return err
	}
	s.closers = append(s.closers, s.logs)
	self, err := s.loadIdentity(config)
	if err != nil {
		return err
	}
	if s.state, err = store.Open(s.disk, filepath.Join(dir, stateFolder)); err != nil {
		return err
	}
	s.closers = append(s.closers, s.state)
	// With a small cache, shards hold too little for tables of the usual size.
	s.state.TableBytes = min(s.state.TableBytes, int(config.CacheBytes/32))
	if s.bolt, err = raftlog.OpenBolt(filepath.Join(dir, directoryFile)); err != nil {
		return err
	}
	s.closers = append(s.closers, s.bolt)
	// bolt syncs its file but not its name, and a folder without it is refused.
	if err := syncFolder(config.FS, dir); err != nil {
		return fmt.Errorf("sync the data folder: %w", err)
	}

	s.id = self.ID
	return s.amend(func(next *identity) { next.Boots++ })
}

func syncFolder(files vfs.FS, dir string) error {
	folder, err := files.OpenDir(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

func (s *storage) lock(config *Config) error {
	dir := config.DataDir
	// bolt bypasses the file system that it is given, so both need the folder.
	if err := errors.Join(os.MkdirAll(dir, 0o700), config.FS.MkdirAll(dir, 0o700)); err != nil {
		return fmt.Errorf("make the data folder: %w", err)
	}
	lock, err := config.FS.Lock(filepath.Join(dir, lockFile))
	if _, unopened := errors.AsType[*fs.PathError](err); unopened {
		return fmt.Errorf("lock the data folder: %w", err)
	}
	if err != nil {
		return fmt.Errorf("the data folder %s is in use: another process holds its lock", dir)
	}
	s.closers = append(s.closers, lock)
	return nil
}

// loadIdentity also refuses a folder that has lost a part. A replica that had
// forgotten what it acknowledged could let a committed write be lost.
func (s *storage) loadIdentity(config *Config) (*identity, error) {
	record, err := s.logs.Node()
	if err != nil {
		return nil, err
	}
	_, stateErr := config.FS.Stat(filepath.Join(config.DataDir, stateFolder))
	_, boltErr := os.Stat(filepath.Join(config.DataDir, directoryFile))
	self := &identity{ID: uuid.NewString(), Name: config.Name}
	if record != nil {
		if _, err := self.UnmarshalMsg(record); err != nil {
			return nil, fmt.Errorf("read the node's identity: %w", err)
		}
	}
	switch {
	case record == nil && (stateErr == nil || boltErr == nil), self.Replica != 0 && errors.Join(stateErr, boltErr) != nil:
		return nil, fmt.Errorf("the data folder %s has lost one of %s, %s and %s: put it back, or empty the folder to start as a new node",
			config.DataDir, logFolder, stateFolder, directoryFile)
	case self.Name != config.Name:
		return nil, fmt.Errorf("the data folder %s belongs to node %s, not to %s", config.DataDir, self.Name, config.Name)
	}
	// It is stored before the other parts are made, so they never exist without it.
	s.self.Store(self)
	return self, s.amend(func(*identity) {})
}

func (s *storage) identity() *identity { return s.self.Load() }

func (s *storage) clusterID() string { return s.identity().Cluster }

// amend changes the node's identity, durably.
func (s *storage) amend(change func(*identity)) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	next := *s.identity()
	change(&next)
	record, err := next.MarshalMsg(nil)
	if err == nil {
		err = s.logs.SetNode(record)
	}
	if err != nil {
		return fmt.Errorf("store the node's identity: %w", err)
	}
	s.self.Store(&next)
	return nil
}

func (s *storage) Close() (err error) {
	for _, closer := range slices.Backward(s.closers) {
		err = errors.Join(err, closer.Close())
	}
	return err
}
