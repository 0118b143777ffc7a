package raftlog

import (
	"bytes"
	"errors"
	"fmt"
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
		err = inspectOpenBolt(db)
	}
	if _, ofSystem := errors.AsType[syscall.Errno](err); err == nil || ofSystem || errors.Is(err, bolterrors.ErrTimeout) {
		return err
	}
	return fmt.Errorf("%w: %w", disk.ErrCorrupt, err)
}

func inspectOpenBolt(db *bbolt.DB) error {
	file, err := os.ReadFile(db.Path())
	if err != nil {
		return err
	}
	pages := boltPages{file: file, pageBytes: uint64(db.Info().PageSize)}
	if err := pages.check(); err != nil {
		return err
	}
	return db.View(func(tx *bbolt.Tx) error { return tx.ForEach(inspectBucket) })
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
