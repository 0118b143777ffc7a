package raftlog

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	raftboltdb "github.com/hashicorp/raft-boltdb/v2"
	"go.etcd.io/bbolt"
)

// Bolt is a [Store] in a file of its own.
type Bolt struct {
	*raftboltdb.BoltStore
}

// OpenBolt opens the store in the file at path.
func OpenBolt(path string) (Bolt, error) {
	options := &bbolt.Options{Timeout: time.Second, NoFreelistSync: true, FreelistType: bbolt.FreelistMapType}
	store, err := raftboltdb.New(raftboltdb.Options{Path: path, BoltOptions: options})
	if err != nil {
		return Bolt{}, fmt.Errorf("open %s: %w", path, err)
	}
	b := Bolt{store}
	if err := b.checkFormat(); err != nil {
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

// Get implements [Store].
func (b Bolt) Get(name []byte) ([]byte, error) {
	value, err := b.BoltStore.Get(name)
	if errors.Is(err, raftboltdb.ErrKeyNotFound) {
		return nil, nil
	}
	return value, err
}
