package raftlog

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/raft"

	"github.com/synodsync/synod/internal/disk"
)

// boltContent is what a replica would read from a bolt file.
type boltContent struct {
	Term    uint64
	Entries []raft.Log
}

func withBoltLog(path string, use func(*Log) error) error {
	store, err := OpenBolt(path)
	if err != nil {
		return err
	}
	defer store.Close()
	log, err := New(store, NewWatchdog(func(error) {}, func(time.Duration) {}))
	if err != nil {
		return err
	}
	return use(log)
}

func (c *boltContent) read(log *Log) (err error) {
	c.Term, err = log.Term()
	for index, last := log.Bounds(); err == nil && index <= last; index++ {
		var entry raft.Log
		err = log.GetLog(index, &entry)
		// bolt stores this time too, but nothing uses it.
		entry.AppendedAt = time.Time{}
		c.Entries = append(c.Entries, entry)
	}
	return err
}

func TestDamageAnywhereInABoltFileIsHarmlessOrCalledCorrupt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bolt")
	var want boltContent
	err := withBoltLog(path, func(log *Log) error {
		err := log.SetTerm(3)
		for index := range uint64(40) {
			err = errors.Join(err, log.StoreLog(&raft.Log{Index: index + 1, Term: 3, Data: bytes.Repeat([]byte{'d'}, 100)}))
		}
		return errors.Join(err, want.read(log))
	})
	sound, readErr := os.ReadFile(path)
	if err = errors.Join(err, readErr); err != nil {
		t.Fatal(err)
	}
	for offset := range len(bytes.TrimRight(sound, "\x00")) {
		// A page's structure is at its start. The rest is sampled.
		if offset%os.Getpagesize() >= 48 && offset%211 != 0 {
			continue
		}
		damaged := bytes.Clone(sound)
		damaged[offset] ^= 0x55
		if err := os.WriteFile(path, damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		var got boltContent
		if err := withBoltLog(path, got.read); !disk.IsCorrupt(err) && (err != nil || !cmp.Equal(want, got)) {
			t.Errorf("byte %d: got term %d and %d entries: %v", offset, got.Term, len(got.Entries), err)
		}
		// A file that was refused may still be locked.
		if err := os.Remove(path); err != nil {
			t.Fatal(err)
		}
	}
}
