package shard

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hashicorp/raft"

	"github.com/synodsync/synod/internal/peer"
	"github.com/synodsync/synod/internal/wait"
)

const (
	// callTimeout is for a node that answers pings but not calls.
	callTimeout = 10 * time.Second
	retryDelay  = 50 * time.Millisecond
	// maxAppendBytes bounds an append, unless its first entry is larger.
	maxAppendBytes = 2 << 20
)

var errStalled = errors.New("the disk has stalled")

// Consumer implements [raft.Transport].
func (l *life) Consumer() <-chan raft.RPC { return l.calls }

// LocalAddr implements [raft.Transport].
func (l *life) LocalAddr() raft.ServerAddress { return raft.ServerAddress(l.name) }

// EncodePeer implements [raft.Transport].
func (*life) EncodePeer(_ raft.ServerID, address raft.ServerAddress) []byte { return []byte(address) }

// DecodePeer implements [raft.Transport].
func (*life) DecodePeer(address []byte) raft.ServerAddress { return raft.ServerAddress(address) }

// SetHeartbeatHandler does nothing. raft's fast path for heartbeats changes the
// term outside its main loop, which can make replicas diverge.
func (*life) SetHeartbeatHandler(func(raft.RPC)) {}

// AppendEntriesPipeline refuses. With a pipeline, one rejected append can end
// replication to a follower while its heartbeats go on.
func (*life) AppendEntriesPipeline(raft.ServerID, raft.ServerAddress) (raft.AppendPipeline, error) {
	return nil, raft.ErrPipelineReplicationNotSupported
}

// AppendEntries implements [raft.Transport].
func (l *life) AppendEntries(id raft.ServerID, _ raft.ServerAddress, request *raft.AppendEntriesRequest, response *raft.AppendEntriesResponse) error {
	<-l.started
	// raft reads back from the request how far the follower has got.
	request.Entries = within(request.Entries, maxAppendBytes)
	call := &appendCall{From: l.name, Term: request.Term, PrevIndex: request.PrevLogEntry, PrevTerm: request.PrevLogTerm, Commit: request.LeaderCommitIndex}
	for _, log := range request.Entries {
		call.Entries = append(call.Entries, entry{Index: log.Index, Term: log.Term, Type: uint8(log.Type), Data: log.Data})
	}
	var reply appendReply
	send := func() error {
		// Falling silent lets the followers elect a leader whose disk works.
		if l.config.Log.Stalled() {
			return errStalled
		}
		return l.callWithin(callTimeout, id, peer.MethodAppend, call, &reply)
	}
	var err error
	if heartbeat := call.PrevIndex == 0; heartbeat {
		l.awaitBeat(id)
		if err = send(); err != nil {
			l.followers.missed(id, call.Term)
		}
	} else {
		err = l.persist(id, call.Term, send)
	}
	if err != nil {
		return err
	}
	l.followers.heard(id, call, &reply)
	if reply.Condition.Short || l.crowded.Load() {
		l.noteRoom()
	}
	if err := l.config.Log.Stored(l.ctx, call.last()); err != nil {
		return err
	}
	*response = raft.AppendEntriesResponse{Term: reply.Term, LastLog: reply.LastIndex, Success: reply.Success, NoRetryBackoff: reply.NoRetryBackoff}
	return nil
}

// awaitBeat holds a heartbeat back until those of the node's other groups go, so
// that they share a write. One that is late already goes at once.
func (l *life) awaitBeat(follower raft.ServerID) {
	period := l.config.ElectionTimeout / 4
	if delay := wait.Tick(period); time.Since(l.followers.get(follower).heardAt)+delay <= period+period/8 {
		wait.For(l.ctx, delay)
	}
}

func within(logs []*raft.Log, maxBytes int) []*raft.Log {
	for i, log := range logs {
		if maxBytes -= len(log.Data); maxBytes < 0 && i > 0 {
			return logs[:i]
		}
	}
	return logs
}

func (l *life) callWithin(timeout time.Duration, to raft.ServerID, method peer.Method, call, reply message) error {
	ctx, cancel := context.WithTimeout(l.ctx, timeout)
	defer cancel()
	return l.host.call(ctx, parseID(to), method, call, reply)
}

// persist repeats send for as long as this replica leads the follower. Left to
// itself, raft would back off for up to ten seconds after an outage.
func (l *life) persist(follower raft.ServerID, term uint64, send func() error) error {
	for {
		err := send()
		if err == nil || !wait.For(l.ctx, retryDelay) || !l.leads(term) ||
			!slices.ContainsFunc(l.members(), func(s raft.Server) bool { return s.ID == follower }) {
			return err
		}
	}
}

// RequestVote implements [raft.Transport].
func (l *life) RequestVote(id raft.ServerID, _ raft.ServerAddress, request *raft.RequestVoteRequest, response *raft.RequestVoteResponse) error {
	reply, err := l.askVote(id, &voteCall{Term: request.Term, LastIndex: request.LastLogIndex, LastTerm: request.LastLogTerm, Transfer: request.LeadershipTransfer})
	response.Term, response.Granted = reply.Term, reply.Granted
	return err
}

// RequestPreVote implements [raft.WithPreVote].
func (l *life) RequestPreVote(id raft.ServerID, _ raft.ServerAddress, request *raft.RequestPreVoteRequest, response *raft.RequestPreVoteResponse) error {
	reply, err := l.askVote(id, &voteCall{Term: request.Term, LastIndex: request.LastLogIndex, LastTerm: request.LastLogTerm, Pre: true})
	response.Term, response.Granted = reply.Term, reply.Granted
	return err
}

// askVote keeps asking for the length of an election, since the voter may be
// just starting.
func (l *life) askVote(voter raft.ServerID, call *voteCall) (reply verdict, err error) {
	call.From = l.name
	for deadline := time.Now().Add(l.config.ElectionTimeout); ; {
		err = l.callWithin(2*l.config.ElectionTimeout, voter, peer.MethodVote, call, &reply)
		if err == nil || !wait.For(l.ctx, retryDelay) || time.Now().After(deadline) {
			return reply, err
		}
	}
}
