package raftlog

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"runtime/debug"
	"syscall"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/synodsync/synod/internal/disk"
)

// raft-boltdb's names for its buckets.
const (
	valuesBucket  = "conf"
	entriesBucket = "logs"
)

// inspectBolt reads all of a bolt file's pages, which have no checksums. Opened
// for writing, a damaged one would end the process with a panic that nothing can
// recover, at every start.
func inspectBolt(path string) (err error) {
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return nil
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", disk.ErrCorrupt, cause)
		}
	}()
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{ReadOnly: true, Timeout: time.Second})
	if err == nil {
		defer db.Close()
		err = errors.Join(inspectMetaPages(path, db.Info().PageSize), db.View(func(tx *bbolt.Tx) error { return tx.ForEach(inspectBucket) }))
	}
	if _, ofSystem := errors.AsType[syscall.Errno](err); err == nil || ofSystem || errors.Is(err, bolterrors.ErrTimeout) {
		return err
	}
	return fmt.Errorf("%w: %w", disk.ErrCorrupt, err)
}

// inspectMetaPages wants both to be sound. bolt would fall back on the older one,
// and so forget an entry or a vote.
func inspectMetaPages(path string, pageBytes int) error {
	const start, sumAt, end = 16, 72, 80
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	for page := range 2 {
		var meta [end]byte
		if _, err := file.ReadAt(meta[:], int64(page*pageBytes)); err != nil {
			return err
		}
		sum := fnv.New64a()
		if sum.Write(meta[start:sumAt]); sum.Sum64() != binary.NativeEndian.Uint64(meta[sumAt:]) {
			return fmt.Errorf("meta page %d has a wrong checksum", page)
		}
	}
	return nil
}

func inspectBucket(name []byte, bucket *bbolt.Bucket) error {
	if string(name) != valuesBucket && string(name) != entriesBucket {
		return errors.New("a bucket has a wrong name")
	}
	var previous []byte
	return bucket.ForEach(func(key, value []byte) (err error) {
		if bytes.Compare(key, previous) <= 0 || !bytes.Equal(bucket.Get(key), value) {
			return errors.New("its keys are out of order")
		}
		if previous = key; string(name) == valuesBucket {
			_, err = unseal(key, value)
		}
		return err
	})
}
