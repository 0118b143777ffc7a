// Package shard runs one replica of a Raft group on hashicorp/raft.
//
// A proposal succeeds only once a majority has it on disk, and its error says
// whether it may still be applied. A read that passes Barrier sees every write
// acknowledged before it began.
//
// The state on disk is the group's only snapshot. raft never takes or installs
// one: the replica trims the log itself, and to install a snapshot it stops
// raft, swaps the state, and starts raft again just as after a crash.
package shard

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"

	"github.com/synodsync/synod/internal/fsm"
	"github.com/synodsync/synod/internal/raftlog"
)

// Errors of proposals and reads. After all but ErrUnknown, nothing was appended.
var (
	ErrNotLeader  = errors.New("the replica does not lead its group")
	ErrOverloaded = errors.New("too many requests are waiting")
	ErrShareFull  = fmt.Errorf("%w with the same share", ErrOverloaded)
	ErrTimedOut   = errors.New("the request waited too long for its turn")
	ErrDiskFull   = errors.New("the disk is nearly full")
	ErrUnknown    = errors.New("the request may or may not be applied")
)

// Config describes a replica.
type Config struct {
	ID  ID
	FSM *fsm.FSM
	Log *raftlog.Log
	// KeepLogBytes is how much of the applied log is kept for followers that lag.
	KeepLogBytes int64
	// ElectionTimeout is how long a follower waits for its leader, and a leader
	// for a majority.
	ElectionTimeout time.Duration
	Condition       func() Condition
	// Logic gives the logic version to stamp entries with.
	Logic func() byte
	// Led and Installed are told of each term led and each snapshot installed.
	Led, Installed func()
	Now            func() time.Time
	Logger         *slog.Logger
	// Fail is told of an error after which the node must stop.
	Fail func(error)
}

// Replica is one node's part in a group.
type Replica struct {
	config Config
	host   *Host
	name   string

	// life is the running raft. It is replaced only under order.
	life atomic.Pointer[life]
	// order serialises what changes the log from outside: appends, installs, trims.
	order sync.Mutex
	// receiving is held while a snapshot arrives.
	receiving sync.Mutex
	changes   signal

	queue     queue
	reads     rounds
	followers followers
	// committed is the latest entry that a leader has said is committed.
	committed atomic.Pointer[point]
	announced chan struct{}
	// overdraft is the size of the entries taken since the disk became full.
	overdraft atomic.Int64

	ctx    context.Context
	cancel context.CancelFunc
	tasks  sync.WaitGroup
}

// Start runs a replica. If its state is empty, it waits for a leader to send it one.
func (h *Host) Start(config Config) (*Replica, error) {
	r := &Replica{config: config, host: h, name: config.ID.String(), announced: make(chan struct{}, 1)}
	r.ctx, r.cancel = context.WithCancel(context.Background())
	r.queue.wake = make(chan struct{}, 1)
	r.reads.run = r.readIndex
	if err := r.startRaft(); err != nil {
		r.cancel()
		return nil, err
	}
	r.tasks.Go(r.trimLog)
	r.tasks.Go(r.passOnAnnouncements)
	h.replicas.Store(config.ID.Number, r)
	return r, nil
}

// Close stops the replica. Its state and log stay on disk.
func (r *Replica) Close() {
	r.host.replicas.Delete(r.config.ID.Number)
	r.cancel()
	r.order.Lock()
	r.life.Load().stop()
	r.order.Unlock()
	r.tasks.Wait()
	r.config.FSM.Close()
}

// Status is a replica's view of its group.
type Status struct {
	// Leader is zero while none is known.
	Leader           ID
	Voters, Learners []ID
	// The replica's log ends at LastIndex, in LastTerm, and is applied up to Applied.
	Applied, LastIndex, LastTerm uint64
	// Lag is how many entries it has yet to apply, or a follower of its to store.
	Lag                    uint64
	LogBytes, WaitingBytes int64
}

// Status returns what the replica knows now.
func (r *Replica) Status() Status {
	l := r.life.Load()
	status := Status{Leader: r.Leader(), Applied: r.config.FSM.Position().Index, LogBytes: r.config.Log.Bytes(), WaitingBytes: r.queue.size()}
	status.LastIndex, status.LastTerm = r.config.Log.Last()
	status.Lag = max(l.raft.CommitIndex(), status.Applied) - status.Applied
	for _, server := range l.members() {
		if status.Leader == r.config.ID && string(server.ID) != r.name {
			status.Lag = max(status.Lag, status.LastIndex-min(r.followers.get(server.ID).matched, status.LastIndex))
		}
		if server.Suffrage == raft.Voter {
			status.Voters = append(status.Voters, parseID(server.ID))
		} else {
			status.Learners = append(status.Learners, parseID(server.ID))
		}
	}
	return status
}

// Leader returns the group's leader as far as the replica knows, or the zero ID.
func (r *Replica) Leader() ID {
	_, id := r.life.Load().raft.LeaderWithID()
	return parseID(id)
}

// Changed returns a channel that is closed when the leader next changes. Take
// it before asking who leads.
func (r *Replica) Changed() <-chan struct{} { return r.changes.next() }

// Campaign starts an election at once. It is for a group that has never had a
// leader, or that has no other voter; anywhere else it would unseat one.
func (r *Replica) Campaign(ctx context.Context) error {
	_, err := r.onTimeoutNow(ctx, &point{From: r.name, Term: r.life.Load().raft.CurrentTerm()})
	return err
}

// Replay applies to a copy of the replica's state the rest of its log, committed or not.
func (r *Replica) Replay(state *fsm.FSM) error {
	_, last := r.config.Log.Bounds()
	for index := state.Position().Index + 1; index <= last; index++ {
		log := new(raft.Log)
		if err := r.config.Log.GetLog(index, log); err != nil {
			return err
		}
		if log.Type == raft.LogCommand {
			state.Apply(log)
		}
	}
	return nil
}

// Votes reports whether the replica is a voter, as far as it knows.
func (r *Replica) Votes() bool {
	return slices.Contains(r.life.Load().members(), r.config.ID.server(raft.Voter))
}

// ID returns the replica's id.
func (r *Replica) ID() ID { return r.config.ID }
