package shard

import (
	"slices"

	"github.com/hashicorp/raft"

	"github.com/synodsync/synod/internal/raftlog"
)

// overlappingLog lets a leader send an entry while its own disk syncs it, so a
// write waits for one sync and not for two in turn.
//
// raft counts the leader as having the entry at once. That commits nothing too
// soon, because a majority also needs a follower, and AppendEntries holds back
// each follower's answer until the leader's sync has ended.
type overlappingLog struct {
	*raftlog.Log
	life *life
}

// StoreLogs implements [raft.LogStore]. raft calls it on the goroutine that also
// changes its state and its members.
func (o overlappingLog) StoreLogs(logs []*raft.Log) error {
	l := o.life
	<-l.started
	otherVoter := func(s raft.Server) bool { return s.Suffrage == raft.Voter && string(s.ID) != l.name }
	if len(logs) == 1 && logs[0].Type == raft.LogCommand && l.raft.State() == raft.Leader && slices.ContainsFunc(l.members(), otherVoter) {
		return o.StoreEarly(logs[0])
	}
	return o.Log.StoreLogs(logs)
}
