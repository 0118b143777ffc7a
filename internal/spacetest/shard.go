// Package spacetest drives one shard through its real path, from request bodies
// to reply bodies, with no network and no Raft. It is for tests only.
//
// Time and randomness are fixed, so the same steps always give the same log.
// README.md describes the notation of its scripts.
package spacetest

import (
	"encoding/binary"
	"log/slog"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/hashicorp/raft"

	"github.com/synodsync/synod/internal/disk"
	"github.com/synodsync/synod/internal/fsm"
	"github.com/synodsync/synod/internal/store"
)

// Epoch is when every test shard is founded, and where its clock starts.
const Epoch = 1_800_000_000_000

// Shard is one replica that holds every slot, and the log that it has written.
type Shard struct {
	FS     vfs.FS
	DB     *store.DB
	FSM    *fsm.FSM
	Spaces *fsm.Spaces
	// Now stamps the next entry.
	Now int64
	Log []*raft.Log
	// Failure is the error with which the replica stopped.
	Failure error

	tb testing.TB
}

// Options are a replica's own settings, on which its state must not depend.
type Options struct {
	// FS is a new one in memory unless set.
	FS                    vfs.FS
	CacheBytes, HoldBytes int
	// Wrap, if set, stands between the FSM and its machine.
	Wrap func(fsm.Machine) fsm.Machine
	// Unfounded leaves a new replica empty, as one that waits for a snapshot is.
	Unfounded bool
}

// Span is the span of every test shard.
func Span() store.Span { return store.ShardSpan(0, store.Slots-1) }

// Open opens a replica, which is closed when the test ends if not before.
func Open(tb testing.TB, options Options) *Shard {
	tb.Helper()
	s := &Shard{FS: options.FS, Spaces: fsm.NewSpaces(new(fsm.Apps), deaf{}), Now: Epoch, tb: tb}
	if s.FS == nil {
		s.FS = vfs.NewMem()
	}
	var machine fsm.Machine = s.Spaces
	if options.Wrap != nil {
		machine = options.Wrap(machine)
	}
	log := slog.New(slog.DiscardHandler)
	var err error
	s.DB, err = store.Open(disk.Disk{FS: s.FS, Log: log, Fail: func(err error) { tb.Error(err) }}, "state")
	s.must(err)
	s.FSM, err = fsm.New(fsm.Config{
		DB: s.DB, Span: Span(), Machine: machine, CacheBytes: options.CacheBytes, HoldBytes: options.HoldBytes,
		Log: log, Fail: func(err error) { s.Failure = err },
	})
	s.must(err)
	tb.Cleanup(s.Close)
	if s.FSM.Position().Index == 0 && !options.Unfounded {
		s.must(s.FSM.Found(raft.Configuration{}, func(batch *store.Batch) {
			batch.PutOwn(store.TagSettings, &fsm.Settings{SealKey: make([]byte, 32), App: fsm.Deployment{Epoch: Epoch}})
		}))
	}
	return s
}

func (s *Shard) must(err error) {
	s.tb.Helper()
	if err != nil {
		s.tb.Fatal(err)
	}
}

// Close closes the replica, and leaves its files.
func (s *Shard) Close() {
	if db := s.DB; db != nil {
		s.DB = nil
		s.FSM.Close()
		s.must(db.Close())
	}
}

// Append adds one entry to the log and applies it. It returns a result for each
// command, or nil if the replica has stopped.
func (s *Shard) Append(commands ...fsm.Command) []any {
	s.tb.Helper()
	index := s.FSM.Position().Index + 1
	entry := fsm.Entry{Logic: fsm.Logic, Time: s.Now}
	binary.BigEndian.PutUint64(entry.Seed[:], index)
	for _, command := range commands {
		encoded, err := command.MarshalMsg(nil)
		s.must(err)
		entry.Commands = append(entry.Commands, encoded)
	}
	log := &raft.Log{Index: index, Term: 1, Data: entry.Encode()}
	s.Log = append(s.Log, log)
	results, _ := s.FSM.Apply(log).([]any)
	return results
}

type deaf struct{}

func (deaf) SpacesChanged([]string) {}
func (deaf) AllChanged()            {}
