package shard

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"

	"github.com/synodsync/synod/internal/fsm"
)

// replyTime is how long a replica that is well may take to answer. Its answers
// wait behind disk syncs, so this must outlast a slow one.
const replyTime = 500 * time.Millisecond

// life is one run of raft, from a start to the next install or Close. It is
// also that run's [raft.Transport].
type life struct {
	*Replica
	raft  *raft.Raft
	calls chan raft.RPC
	// started is closed once raft is set, which is after raft begins to run.
	started chan struct{}
	// opened is the latest term in which this replica, as leader, has applied an
	// entry of its own, and so everything that earlier leaders committed.
	opened atomic.Uint64
	// crowded says that a majority of the voters is short of disk space.
	crowded   atomic.Bool
	handovers chan handover

	ctx    context.Context
	cancel context.CancelFunc
}

func (r *Replica) startRaft() (err error) {
	if err := r.repairLog(); err != nil {
		return fmt.Errorf("replica %s: %w", r.name, err)
	}
	l := &life{Replica: r, calls: make(chan raft.RPC), started: make(chan struct{}), handovers: make(chan handover, 1)}
	l.ctx, l.cancel = context.WithCancel(r.ctx)
	if l.raft, err = raft.NewRaft(r.raftConfig(), r.config.FSM, overlappingLog{r.config.Log, l}, r.config.Log, snapshots{r.config.FSM}, l); err != nil {
		l.cancel()
		return fmt.Errorf("replica %s: %w", r.name, err)
	}
	close(l.started)
	l.raft.RegisterObserver(raft.NewObserver(nil, false, func(o *raft.Observation) bool {
		switch o.Data.(type) {
		case raft.LeaderObservation, raft.RaftState:
			r.changes.raise()
		}
		return false
	}))
	r.life.Store(l)
	r.changes.raise()
	// Nothing waits for the proposer: raft may never answer it after a shutdown.
	go l.propose()
	return nil
}

func (l *life) stop() {
	l.cancel()
	// Its error is always nil; asking for it is what waits.
	_ = l.raft.Shutdown().Error()
	// An early write must not outlive the log. If it fails, the node has been told.
	_ = l.config.Log.Stored(context.Background(), math.MaxUint64)
}

// repairLog makes the log hold the last entry that the state has applied. It
// does not after founding, after an install, or after a crash within either.
func (r *Replica) repairLog() error {
	position, log := r.config.FSM.Position(), r.config.Log
	term, err := log.Term()
	if err != nil {
		return err
	}
	switch first, _ := log.Bounds(); {
	case first > position.Index:
		return errors.New("its state is older than its log: part of the data folder has been lost or replaced")
	case term == 0 && position.Index > fsm.FoundingIndex:
		return errors.New("it has state but no log: part of the data folder has been lost or replaced")
	case position.Index == 0 || log.Has(position.Index, position.Term):
		return nil
	}
	if err := log.SetTerm(max(term, position.Term)); err != nil {
		return err
	}
	return log.Reset(position.Index, position.Term)
}

func (r *Replica) raftConfig() *raft.Config {
	return &raft.Config{
		ProtocolVersion:    raft.ProtocolVersionMax,
		LocalID:            raft.ServerID(r.name),
		HeartbeatTimeout:   r.config.ElectionTimeout,
		ElectionTimeout:    r.config.ElectionTimeout,
		LeaderLeaseTimeout: r.config.ElectionTimeout,
		// An idle follower that nobody reads from learns of a commit this late.
		CommitTimeout:            150 * time.Millisecond,
		MaxAppendEntries:         32,
		BatchApplyCh:             true,
		NoSnapshotRestoreOnStart: true,
		SnapshotInterval:         24 * time.Hour,
		SnapshotThreshold:        math.MaxUint64,
		NoLegacyTelemetry:        true,
		Logger:                   raftLogger(r.config.Logger),
	}
}

// raftLogger keeps raft's messages at the debug level: it reports every retry.
func raftLogger(logger *slog.Logger) hclog.Logger {
	if !logger.Enabled(context.Background(), slog.LevelDebug) {
		return hclog.NewNullLogger()
	}
	output := slog.NewLogLogger(logger.Handler(), slog.LevelDebug).Writer()
	return hclog.New(&hclog.LoggerOptions{Name: "raft", Output: output, Level: hclog.Info, DisableTime: true})
}

func (l *life) members() []raft.Server {
	return l.raft.GetConfiguration().Configuration().Servers
}

// leads reports whether the replica is the leader in this term.
func (l *life) leads(term uint64) bool {
	return l.raft.State() == raft.Leader && l.raft.CurrentTerm() == term
}

// deliver hands raft an incoming call, and returns its reply.
func deliver[Reply any](ctx context.Context, l *life, call any) (*Reply, error) {
	replied := make(chan raft.RPCResponse, 1)
	select {
	case l.calls <- raft.RPC{Command: call, RespChan: replied}:
	case <-l.ctx.Done():
		return nil, raft.ErrRaftShutdown
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	// raft answers every call that it has taken, even while it shuts down.
	response := <-replied
	if response.Error != nil {
		return nil, response.Error
	}
	return response.Response.(*Reply), nil
}

func header(from string) raft.RPCHeader {
	id := []byte(from)
	return raft.RPCHeader{ProtocolVersion: raft.ProtocolVersionMax, ID: id, Addr: id}
}
