package shard

import (
	"context"

	"github.com/hashicorp/raft"
)

// maxUnapplied is how many committed entries may wait in memory for the FSM
// before a follower stops taking more.
const maxUnapplied = 32

// maxOverdraftBytes is how much a replica still takes once its disk is full. It
// lets a group whose disks all filled at once finish what was under way, elect a
// leader, and prune or erase a space.
const maxOverdraftBytes = 4 << 20

// overdraftPerEntry is about what an entry takes on disk besides its data.
const overdraftPerEntry = 64

func (r *Replica) onAppend(ctx context.Context, call *appendCall) (*appendReply, error) {
	condition := r.config.Condition()
	if !r.affords(call.Entries, condition.Full) {
		return nil, ErrDiskFull
	}
	if len(call.Entries) > 0 {
		r.letFSMCatchUp(ctx)
	}
	r.order.Lock()
	defer r.order.Unlock()
	response, err := r.append(ctx, call)
	if err == nil {
		// A leader that has just been deposed may still be syncing its last entry.
		err = r.config.Log.Stored(ctx, call.last())
	}
	if err != nil {
		return nil, err
	}
	return &appendReply{
		Term: response.Term, LastIndex: response.LastLog, Success: response.Success, NoRetryBackoff: response.NoRetryBackoff,
		Clock: r.config.Now().UnixMilli(), Condition: condition,
	}, nil
}

func (r *Replica) affords(entries []entry, full bool) bool {
	if !full {
		r.overdraft.Store(0)
		return true
	}
	if len(entries) > 0 && r.overdraft.Load() >= maxOverdraftBytes {
		return false
	}
	for _, e := range entries {
		r.overdraft.Add(int64(overdraftPerEntry + len(e.Data)))
	}
	return true
}

// letFSMCatchUp has a deadline, since raft's own entries never reach the FSM.
func (r *Replica) letFSMCatchUp(ctx context.Context) {
	if commit := r.life.Load().raft.CommitIndex(); commit > r.config.FSM.Position().Index+maxUnapplied {
		ctx, cancel := context.WithTimeout(ctx, callTimeout/2)
		defer cancel()
		_ = r.config.FSM.Await(ctx, commit-maxUnapplied)
	}
}

// append gives raft an append. The caller holds order.
func (r *Replica) append(ctx context.Context, call *appendCall) (*raft.AppendEntriesResponse, error) {
	r.skipTrimmed(call)
	commit := call.Commit
	if known := r.committed.Load(); known != nil && known.Term == call.Term {
		commit = max(commit, known.Index)
	}
	request := &raft.AppendEntriesRequest{
		RPCHeader: header(call.From), Term: call.Term, PrevLogEntry: call.PrevIndex, PrevLogTerm: call.PrevTerm,
		// raft would commit up to the end of its log, which may be an old leader's.
		// Only the entries that this call has matched are known to be right.
		LeaderCommitIndex: min(commit, call.last()),
	}
	for _, e := range call.Entries {
		request.Entries = append(request.Entries, &raft.Log{Index: e.Index, Term: e.Term, Type: raft.LogType(e.Type), Data: e.Data})
	}
	return deliver[raft.AppendEntriesResponse](ctx, r.life.Load(), request)
}

// skipTrimmed drops from a late append what lies before the start of the log.
// Those entries are committed, so they match; raft would take them for missing.
func (r *Replica) skipTrimmed(call *appendCall) {
	first, _ := r.config.Log.Bounds()
	for call.PrevIndex < first && len(call.Entries) > 0 {
		call.PrevIndex, call.PrevTerm, call.Entries = call.Entries[0].Index, call.Entries[0].Term, call.Entries[1:]
	}
	if call.PrevIndex < first {
		call.PrevIndex, call.PrevTerm = 0, 0
	}
}

// onVote judges a candidate by its term and log alone, as Raft requires. raft also
// refuses one that is no voter in this replica's own, perhaps old, configuration.
// If a leader dies just after a promotion, that can leave no candidate able to win.
// raft makes that check by the header's ID and all else by its address, so the ID
// is that of a known voter.
func (r *Replica) onVote(ctx context.Context, call *voteCall) (*verdict, error) {
	candidate := header(call.From)
	for _, server := range r.life.Load().members() {
		if server.Suffrage == raft.Voter {
			candidate.ID = []byte(server.ID)
		}
	}
	if call.Pre {
		request := &raft.RequestPreVoteRequest{RPCHeader: candidate, Term: call.Term, LastLogIndex: call.LastIndex, LastLogTerm: call.LastTerm}
		response, err := deliver[raft.RequestPreVoteResponse](ctx, r.life.Load(), request)
		if err != nil {
			return nil, err
		}
		return &verdict{Term: response.Term, Granted: response.Granted}, nil
	}
	request := &raft.RequestVoteRequest{
		RPCHeader: candidate, Term: call.Term,
		LastLogIndex: call.LastIndex, LastLogTerm: call.LastTerm, LeadershipTransfer: call.Transfer,
	}
	response, err := deliver[raft.RequestVoteResponse](ctx, r.life.Load(), request)
	if err != nil {
		return nil, err
	}
	return &verdict{Term: response.Term, Granted: response.Granted}, nil
}
