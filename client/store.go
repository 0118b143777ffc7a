package client

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

const (
	storeFormat = "1"
	// lockPatience lets a process that is exiting release the file.
	lockPatience = time.Second
)

// A store is one bucket, whose keys start with one of these.
const (
	keyFormat    = "format"
	keyMeta      = "meta"
	keyProgress  = "progress"
	prefixGroups = "g/"
	prefixLost   = "l/"
	prefixRow    = "r/"
	prefixWrite  = "w/"
)

const bucketName = "synod"

// store is the durable image of a space, which is otherwise served from memory.
// Changes gather in dirty, so that one disk sync serves all who wait.
type store struct {
	// db is nil in memory.
	db      *bbolt.DB
	writing chan struct{}

	// These are guarded by the space's mutex. A nil value in dirty is a deletion.
	dirty map[string]any
	// gathering will hold what is dirty now, and taken is the batch before it.
	gathering, taken *diskBatch
	// failure is for good: memory is then ahead of the disk.
	failure error
}

type diskBatch struct {
	done chan struct{}
	err  error
}

func openStore(path string) (*store, error) {
	if path == InMemory {
		return &store{}, nil
	}
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{
		Timeout: lockPatience,
		// Writing the list of free pages would make a commit's cost grow with the file.
		NoFreelistSync: true, FreelistType: bbolt.FreelistMapType,
	})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, errors.New("the store is open already, here or in another process")
	} else if err != nil {
		return nil, err
	}
	if err := db.Update(checkFormat); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	s := &store{db: db, writing: make(chan struct{}, 1), dirty: map[string]any{}}
	s.gathering, s.taken = &diskBatch{done: make(chan struct{})}, &diskBatch{done: make(chan struct{})}
	close(s.taken.done)
	return s, nil
}

func checkFormat(tx *bbolt.Tx) error {
	if bucket := tx.Bucket([]byte(bucketName)); bucket != nil {
		if format := string(bucket.Get([]byte(keyFormat))); format != storeFormat {
			return fmt.Errorf("the store has format %q, and this client reads only %q", format, storeFormat)
		}
		return nil
	}
	if name, _ := tx.Cursor().First(); name != nil {
		return errors.New("the file is another program's database")
	}
	bucket, err := tx.CreateBucket([]byte(bucketName))
	if err != nil {
		return err
	}
	return bucket.Put([]byte(keyFormat), []byte(storeFormat))
}

// put has the value written as it is at the next flush. Nil deletes the key.
func (s *store) put(key string, value any) {
	if s.db != nil {
		s.dirty[key] = value
	}
}

type storedPair struct {
	key   string
	value []byte
}

// flush returns once all that was put before it is on disk. guard is the space's mutex.
func (s *store) flush(guard *sync.Mutex) error {
	if s.db == nil {
		return nil
	}
	guard.Lock()
	mine := s.gathering
	if len(s.dirty) == 0 {
		mine = s.taken
	}
	guard.Unlock()
	// Only one of a batch's waiters writes it. The others must not queue up to
	// write later batches, or each would find one write and sync for it alone.
	select {
	case <-mine.done:
	case s.writing <- struct{}{}:
		select {
		case <-mine.done:
		default:
			s.commit(guard)
		}
		<-s.writing
	}
	return mine.err
}

// commit writes the batch that is gathering.
func (s *store) commit(guard *sync.Mutex) {
	guard.Lock()
	batch := s.gathering
	s.taken, s.gathering = batch, &diskBatch{done: make(chan struct{})}
	pairs, err := s.takeDirty()
	guard.Unlock()
	if err == nil {
		err = s.write(pairs)
	}
	if err != nil {
		guard.Lock()
		s.failure = cmp.Or(s.failure, fmt.Errorf("write the store: %w", err))
		batch.err = s.failure
		guard.Unlock()
	}
	close(batch.done)
}

func (s *store) takeDirty() (pairs []storedPair, err error) {
	if s.failure != nil {
		return nil, s.failure
	}
	pairs = make([]storedPair, 0, len(s.dirty))
	for key, value := range s.dirty {
		pair := storedPair{key: key}
		if value != nil {
			if pair.value, err = json.Marshal(value); err != nil {
				return nil, err
			}
		}
		pairs = append(pairs, pair)
	}
	s.dirty = map[string]any{}
	return pairs, nil
}

func (s *store) write(pairs []storedPair) error {
	// bbolt splits a page only at the commit, so unsorted keys would take quadratic time.
	slices.SortFunc(pairs, func(a, b storedPair) int { return strings.Compare(a.key, b.key) })
	return s.db.Update(func(tx *bbolt.Tx) (err error) {
		bucket := tx.Bucket([]byte(bucketName))
		bucket.FillPercent = 0.8
		for _, pair := range pairs {
			if pair.value == nil {
				err = bucket.Delete([]byte(pair.key))
			} else {
				err = bucket.Put([]byte(pair.key), pair.value)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// each visits all pairs in key order. The value is valid only during the call.
func (s *store) each(visit func(key string, value []byte) error) error {
	if s.db == nil {
		return nil
	}
	return s.db.View(func(tx *bbolt.Tx) error {
		return tx.Bucket([]byte(bucketName)).ForEach(func(key, value []byte) error { return visit(string(key), value) })
	})
}

func (s *store) close() error {
	if s.db == nil {
		return nil
	}
	return s.db.Close()
}
