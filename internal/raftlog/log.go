package raftlog

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/raft"

	"github.com/synodsync/synod/internal/disk"
)

// Store is where one replica's entries, term and vote lie.
type Store interface {
	raft.LogStore
	// Get returns nil if nothing was set under the name.
	Get(name []byte) ([]byte, error)
	Set(name, value []byte) error
}

// The newest entries stay in memory, for followers and for the FSM.
const (
	tailBytes   = 2 << 20
	tailEntries = 256
)

// entryOverheadBytes is about what an entry takes on disk besides its data.
const entryOverheadBytes = 64

// Log is one replica's [raft.LogStore] and [raft.StableStore].
//
// Each stored entry has, as its extensions, the running size of the log up to
// and including it, and a CRC of that size and the entry. Sizes let the log be
// trimmed by bytes with no index in memory.
type Log struct {
	store    Store
	watchdog *Watchdog
	// early is the latest write that did not wait for the disk.
	early atomic.Pointer[earlyWrite]
	// dropping keeps a Reset from leaving a gap after entries that Trim has yet to delete.
	dropping sync.Mutex

	mu          sync.Mutex
	first, last uint64
	// start and end are the running sizes at first and at last.
	start, end uint64
	tail       []raft.Log
	// voteTerm waits for its candidate; see SetUint64.
	voteTerm uint64
}

// New returns the log in store. Its writes are watched by watchdog.
func New(store Store, watchdog *Watchdog) (l *Log, err error) {
	l = &Log{store: store, watchdog: watchdog}
	if l.first, err = store.FirstIndex(); err != nil {
		return nil, err
	}
	if l.last, err = store.LastIndex(); err != nil || l.last == 0 {
		return l, err
	}
	if l.start, err = l.sizeAt(l.first); err != nil {
		return nil, err
	}
	l.end, err = l.sizeAt(l.last)
	return l, err
}

// FirstIndex implements [raft.LogStore].
func (l *Log) FirstIndex() (uint64, error) {
	first, _ := l.Bounds()
	return first, nil
}

// LastIndex implements [raft.LogStore].
func (l *Log) LastIndex() (uint64, error) {
	_, last := l.Bounds()
	return last, nil
}

// Bounds returns the first and last index, which are 0 in an empty log.
func (l *Log) Bounds() (first, last uint64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.first, l.last
}

// Last returns the index and term of the last entry, or zeros.
func (l *Log) Last() (index, term uint64) {
	var log raft.Log
	_, last := l.Bounds()
	// It fails only for an empty log, or if the node is stopping.
	_ = l.get(last, &log)
	return log.Index, log.Term
}

// Bytes is the size of the entries after the first.
func (l *Log) Bytes() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return int64(l.end - l.start)
}

// GetLog implements [raft.LogStore].
func (l *Log) GetLog(index uint64, log *raft.Log) error {
	err := l.get(index, log)
	log.Extensions = nil
	return err
}

func (l *Log) get(index uint64, log *raft.Log) error {
	l.mu.Lock()
	absent := index == 0 || index < l.first || index > l.last
	inTail := !absent && l.last-index < uint64(len(l.tail))
	if inTail {
		*log = l.tail[len(l.tail)-1-int(l.last-index)]
	}
	l.mu.Unlock()
	switch {
	case absent:
		return raft.ErrLogNotFound
	case inTail:
		return nil
	}
	err := l.store.GetLog(index, log)
	if errors.Is(err, raft.ErrLogNotFound) {
		// It has just been trimmed. raft compares this error by identity.
		return raft.ErrLogNotFound
	}
	if err == nil {
		err = checkEntry(index, log)
	}
	return l.watchdog.check(err)
}

func checkEntry(index uint64, log *raft.Log) error {
	if log.Index != index || string(log.Extensions) != string(extensions(runningSize(log), log)) {
		return fmt.Errorf("%w: entry %d has a wrong checksum", disk.ErrCorrupt, index)
	}
	return nil
}

func extensions(size uint64, log *raft.Log) []byte {
	const sizeBytes = 8
	head := binary.BigEndian.AppendUint64(make([]byte, 0, 2*sizeBytes+1), size)
	head = append(binary.BigEndian.AppendUint64(head, log.Term), byte(log.Type))
	return binary.BigEndian.AppendUint32(head[:sizeBytes], crc32.Update(crc32.ChecksumIEEE(head), crc32.IEEETable, log.Data))
}

func runningSize(log *raft.Log) uint64 {
	if len(log.Extensions) < 8 {
		return 0
	}
	return binary.BigEndian.Uint64(log.Extensions)
}

func (l *Log) sizeAt(index uint64) (uint64, error) {
	var log raft.Log
	err := l.get(index, &log)
	return runningSize(&log), err
}

// Has reports whether the log holds an entry of this term at index.
func (l *Log) Has(index, term uint64) bool {
	var log raft.Log
	return l.get(index, &log) == nil && log.Term == term
}

// StoreLog implements [raft.LogStore].
func (l *Log) StoreLog(log *raft.Log) error { return l.StoreLogs([]*raft.Log{log}) }

// StoreLogs implements [raft.LogStore]. Only one goroutine may append.
func (l *Log) StoreLogs(logs []*raft.Log) error {
	sized, err := l.size(logs)
	if err == nil {
		err = l.write(func() error { return l.store.StoreLogs(sized) })
	}
	if err == nil {
		l.show(sized)
	}
	return err
}

// write changes the store, after any early write.
func (l *Log) write(change func() error) error {
	if err := l.Stored(context.Background(), math.MaxUint64); err != nil {
		return err
	}
	return l.watchdog.write(change)
}

// size returns the next entries as they are stored.
func (l *Log) size(logs []*raft.Log) ([]*raft.Log, error) {
	l.mu.Lock()
	last, end := l.last, l.end
	l.mu.Unlock()
	if last != 0 && logs[0].Index != last+1 {
		return nil, l.watchdog.check(fmt.Errorf("entry %d would not follow entry %d", logs[0].Index, last))
	}
	sized := make([]*raft.Log, len(logs))
	for i, log := range logs {
		end += entryOverheadBytes + uint64(len(log.Data))
		sized[i] = &raft.Log{Index: log.Index, Term: log.Term, Type: log.Type, Data: log.Data, Extensions: extensions(end, log)}
	}
	return sized, nil
}

// show adds the next entries to what the log's readers see.
func (l *Log) show(sized []*raft.Log) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.last == 0 {
		l.first, l.start = sized[0].Index, runningSize(sized[0])
	}
	l.last, l.end = sized[len(sized)-1].Index, runningSize(sized[len(sized)-1])
	for _, log := range sized {
		l.tail = append(l.tail, *log)
	}
	for len(l.tail) > tailEntries || len(l.tail) > 2 && l.end-runningSize(&l.tail[0]) > tailBytes {
		l.tail[0] = raft.Log{}
		l.tail = l.tail[1:]
	}
}

// DeleteRange implements [raft.LogStore]. raft only uses it to drop the entries
// from index on, since it takes no snapshots here.
func (l *Log) DeleteRange(index, last uint64) error {
	end, err := l.sizeAt(index - 1)
	if err != nil {
		return err
	}
	l.mu.Lock()
	l.last, l.end, l.tail = index-1, end, nil
	l.mu.Unlock()
	return l.write(func() error { return l.store.DeleteRange(index, last) })
}

// Reset replaces all entries with a stand-in for the one at index, which the
// state holds already. Only Trim may use the log meanwhile.
func (l *Log) Reset(index, term uint64) error {
	l.dropping.Lock()
	defer l.dropping.Unlock()
	l.mu.Lock()
	first, last := l.first, l.last
	l.first, l.last, l.start, l.end, l.tail = 0, 0, 0, 0, nil
	l.mu.Unlock()
	if err := l.write(func() error { return l.store.DeleteRange(first, last) }); err != nil {
		return err
	}
	return l.StoreLog(&raft.Log{Index: index, Term: term, Type: raft.LogNoop})
}

// Trim drops old entries, but keeps the one at keepIndex and all after it, and
// at least keepBytes of them. It holds order while the log's start moves, and not
// while the disk works.
func (l *Log) Trim(keepIndex uint64, keepBytes int64, order sync.Locker) error {
	order.Lock()
	unlock := sync.OnceFunc(order.Unlock)
	defer unlock()
	l.dropping.Lock()
	defer l.dropping.Unlock()
	l.mu.Lock()
	first, end := l.first, l.end
	l.mu.Unlock()
	if keepIndex <= first {
		return nil
	}
	drop := uint64(sort.Search(int(keepIndex-first), func(i int) bool {
		size, err := l.sizeAt(first + uint64(i) + 1)
		return err != nil || int64(end-size) < keepBytes
	}))
	start, err := l.sizeAt(first + drop)
	if drop == 0 || err != nil {
		return err
	}
	l.mu.Lock()
	l.first, l.start = first+drop, start
	l.mu.Unlock()
	unlock()
	return l.write(func() error { return l.store.DeleteRange(first, first+drop-1) })
}
