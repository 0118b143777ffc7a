// Package fsm applies a Raft group's log to its state.
//
// The state is a function of the log alone: batching, restarts and installs do
// not change it. A command that panics is undone and the log goes on. A disk
// error stops the node instead, since other replicas would not share it.
package fsm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/raft"

	"github.com/synodsync/synod/internal/store"
)

// settleBytes bounds the memory of unsettled writes, even within one entry.
const settleBytes = 4 << 20

// Machine is what a group does with its commands.
type Machine interface {
	// Load reads what the machine keeps in memory, whenever the state is new.
	Load(view *store.View) error
	// Apply runs one command. What it returns goes to the command's proposer.
	Apply(batch *store.Batch, stamp Stamp, command []byte) any
	// Committed says that what was applied so far can be read.
	Committed()
}

// Stamp is the time and randomness of one command.
type Stamp struct {
	// Logic is the version of the rules to apply, which every node supports. A rule
	// that differs between versions must branch on it; none does yet.
	Logic   byte
	Time    int64
	Seed    [16]byte
	Ordinal uint32
}

// ErrPanicked is the result of a command that was undone after a panic.
var ErrPanicked = errors.New("the command panicked and was undone")

// ErrClosed says that the state is no longer this node's to read.
var ErrClosed = errors.New("the replica has been closed")

// Config describes a group's state.
type Config struct {
	DB         *store.DB
	Span       store.Span
	Machine    Machine
	CacheBytes int
	// HoldBytes is how much that is applied may stay in memory while nobody reads.
	HoldBytes int
	// MaxLogic is the latest logic version that the node supports, if not Logic.
	MaxLogic byte
	Log      *slog.Logger
	// Fail is told of an error after which the node must stop.
	Fail func(error)
}

// FSM is a [raft.BatchingFSM]. It answers an entry with one result for each
// command, as a []any, or with nil once it has failed.
type FSM struct {
	config Config

	// applying guards the batch, the position and failed.
	applying sync.Mutex
	batch    *store.Batch
	position store.Position
	failed   bool
	// backlog is set while the batch holds what views should see.
	backlog atomic.Pointer[backlog]

	// installing keeps readers out until the machine has loaded a new state.
	installing  sync.RWMutex
	closed      bool
	progress    progress
	checkpoints checkpoints
}

// New opens a group's state, which may be empty.
func New(config Config) (*FSM, error) {
	f := &FSM{config: config, batch: config.DB.NewBatch(config.Span, config.CacheBytes)}
	return f, f.load()
}

func (f *FSM) load() error {
	view, err := f.config.DB.View(f.config.Span)
	if err != nil {
		return err
	}
	f.position = view.Position()
	if err := errors.Join(f.config.Machine.Load(view), view.Close()); err != nil {
		return err
	}
	f.progress.advance(f.position)
	return nil
}

// View opens the state as it is now.
func (f *FSM) View(ctx context.Context) (*store.View, error) {
	if err := f.awaitWrite(ctx); err != nil {
		return nil, err
	}
	f.installing.RLock()
	defer f.installing.RUnlock()
	if f.closed {
		return nil, ErrClosed
	}
	return f.config.DB.View(f.config.Span)
}

// ApplyBatch implements [raft.BatchingFSM].
func (f *FSM) ApplyBatch(logs []*raft.Log) []any {
	f.applying.Lock()
	defer f.applying.Unlock()
	results := make([]any, len(logs))
	if f.failed {
		return results
	}
	if err := f.applyAll(logs, results); err != nil {
		f.fail(err)
		clear(results)
	}
	return results
}

func (f *FSM) fail(err error) {
	f.failed = true
	f.config.Fail(err)
}

func (f *FSM) applyAll(logs []*raft.Log, results []any) (err error) {
	for i, log := range logs {
		if log.Index <= f.position.Index {
			continue
		}
		if log.Type == raft.LogConfiguration {
			f.position = store.Position{Index: log.Index, Term: log.Term, Configuration: log.Data, ConfigurationIndex: log.Index}
		} else if results[i], err = f.applyEntry(log); err != nil {
			return fmt.Errorf("apply entry %d: %w", log.Index, err)
		}
	}
	return f.commit()
}

func (f *FSM) applyEntry(log *raft.Log) ([]any, error) {
	entry, err := DecodeEntry(log.Data)
	if err != nil {
		return nil, err
	}
	if supported := cmp.Or(f.config.MaxLogic, Logic); entry.Logic > supported {
		return nil, fmt.Errorf("it has logic version %d, and this Synod supports %d: run a newer Synod", entry.Logic, supported)
	}
	results := make([]any, len(entry.Commands))
	for f.position.Partial < len(entry.Commands) {
		if f.batch.OpenBytes() >= settleBytes {
			err = f.commit()
		} else if b := f.backlog.Load(); b != nil && b.wanted.Load() {
			err = f.write()
		}
		if err != nil {
			return nil, err
		}
		i := f.position.Partial
		results[i] = f.applyCommand(Stamp{Logic: entry.Logic, Time: entry.Time, Seed: entry.Seed, Ordinal: uint32(i)}, entry.Commands[i])
		if err := f.batch.Err(); err != nil {
			return nil, err
		}
		f.position.Partial++
	}
	f.position.Index, f.position.Term, f.position.Partial = log.Index, log.Term, 0
	if entry.Checkpoint {
		return results, f.checkpoint()
	}
	return results, nil
}

func (f *FSM) applyCommand(stamp Stamp, command []byte) (result any) {
	mark := f.batch.Mark()
	defer func() {
		if cause := recover(); cause != nil {
			f.batch.Undo(mark)
			result = ErrPanicked
			f.config.Log.Error("a request panicked and was undone", "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
		}
	}()
	return f.config.Machine.Apply(f.batch, stamp, command)
}

func (f *FSM) commit() error {
	if err := f.settle(f.config.HoldBytes); err != nil {
		return err
	}
	f.config.Machine.Committed()
	f.progress.advance(f.position)
	return nil
}

// Apply implements [raft.FSM].
func (f *FSM) Apply(log *raft.Log) any { return f.ApplyBatch([]*raft.Log{log})[0] }

// The state on disk is the snapshot, so raft never has to take or restore one.
var errNoSnapshots = errors.New("snapshots do not go through raft")

// Snapshot implements [raft.FSM].
func (f *FSM) Snapshot() (raft.FSMSnapshot, error) { return nil, errNoSnapshots }

// Restore implements [raft.FSM].
func (f *FSM) Restore(io.ReadCloser) error { return errNoSnapshots }

// Close releases what the FSM holds. Nothing may be applying.
func (f *FSM) Close() {
	f.writeBacklog()
	f.installing.Lock()
	defer f.installing.Unlock()
	f.closed = true
	f.batch.Close()
	f.checkpoints.dropAll()
}
