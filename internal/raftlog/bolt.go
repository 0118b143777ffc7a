package raftlog

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"time"

	"github.com/hashicorp/raft"
	raftboltdb "github.com/hashicorp/raft-boltdb/v2"
	"go.etcd.io/bbolt"

	"github.com/synodsync/synod/internal/disk"
)

// Bolt is a [Store] in a file of its own.
type Bolt struct {
	*raftboltdb.BoltStore
}

// OpenBolt opens the store in the file at path. The file is small, so all of it is
// checked first.
func OpenBolt(path string) (Bolt, error) {
	if err := inspectBolt(path); err != nil {
		return Bolt{}, fmt.Errorf("open %s: %w", path, err)
	}
	options := &bbolt.Options{Timeout: time.Second, NoFreelistSync: true, FreelistType: bbolt.FreelistMapType}
	store, err := raftboltdb.New(raftboltdb.Options{Path: path, BoltOptions: options})
	if err != nil {
		return Bolt{}, fmt.Errorf("open %s: %w", path, err)
	}
	b := Bolt{store}
	if err = b.checkFormat(); err == nil {
		err = b.checkEntries()
	}
	if err != nil {
		return Bolt{}, errors.Join(fmt.Errorf("open %s: %w", path, err), store.Close())
	}
	return b, nil
}

func (b Bolt) checkFormat() error {
	name, want := []byte("format"), strconv.Itoa(Format)
	switch stored, err := b.Get(name); {
	case err != nil:
		return err
	case stored == nil:
		return b.Set(name, []byte(want))
	case string(stored) != want:
		return fmt.Errorf("its format is %s, and this Synod reads format %s: run a newer Synod", stored, want)
	}
	return nil
}

func (b Bolt) checkEntries() error {
	first, firstErr := b.FirstIndex()
	last, lastErr := b.LastIndex()
	if err := errors.Join(firstErr, lastErr); err != nil || last == 0 {
		return err
	}
	for index := first; index <= last; index++ {
		var log raft.Log
		if err := b.GetLog(index, &log); err != nil {
			return fmt.Errorf("%w: entry %d: %w", disk.ErrCorrupt, index, err)
		}
		if err := checkEntry(index, &log); err != nil {
			return err
		}
	}
	return nil
}

// Set implements [Store].
func (b Bolt) Set(name, value []byte) error { return b.BoltStore.Set(name, seal(name, value)) }

// seal adds a checksum to a value, since bolt keeps none.
func seal(name, value []byte) []byte {
	return binary.BigEndian.AppendUint32(slices.Clip(value), crc32.ChecksumIEEE(slices.Concat(name, value)))
}

func unseal(name, sealed []byte) ([]byte, error) {
	value := sealed[:max(0, len(sealed)-crc32.Size)]
	if !bytes.Equal(sealed, seal(name, value)) {
		return nil, fmt.Errorf("%w: the value of %.20q has a wrong checksum", disk.ErrCorrupt, name)
	}
	return value, nil
}

// Get implements [Store].
func (b Bolt) Get(name []byte) ([]byte, error) {
	value, err := b.BoltStore.Get(name)
	if errors.Is(err, raftboltdb.ErrKeyNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return unseal(name, value)
}
