package shard

import (
	"sync"
	"time"

	"github.com/hashicorp/raft"
)

const (
	// A follower is live while it has answered within liveTime.
	liveTime = 2 * replyTime
	// One not heard from for holdTime keeps no entries from being trimmed.
	holdTime = 10 * time.Second
	// nearEntries is how far behind a follower may be and count as caught up.
	nearEntries = 8
)

// followers is what a leader has learnt from the other replicas' replies.
type followers struct {
	mu   sync.Mutex
	byID map[raft.ServerID]follower
}

type follower struct {
	// heardAt is the time of its last reply, which had this condition and showed
	// this clock, in Unix milliseconds.
	heardAt   time.Time
	clock     int64
	condition Condition
	// No heartbeat of missedTerm has reached it since missedAt. A reply makes that term 0.
	missedTerm uint64
	missedAt   time.Time
	// matched is how far its log is known to be the leader's, as of matchedAt. It
	// has kept that up to date since steadySince.
	matched                uint64
	matchedAt, steadySince time.Time
	// needs is the oldest entry that it will need, as of neededAt.
	needs    uint64
	neededAt time.Time
	// receiving counts the snapshots on their way to it.
	receiving int
}

func (f follower) live() bool { return time.Since(f.heardAt) < liveTime }

func (f follower) near(last uint64) bool {
	return time.Since(f.matchedAt) < liveTime && f.matched+nearEntries >= last
}

func (f *followers) get(id raft.ServerID) follower {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.byID[id]
}

func (f *followers) update(id raft.ServerID, change func(*follower)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.byID == nil {
		f.byID = map[raft.ServerID]follower{}
	}
	next := f.byID[id]
	change(&next)
	f.byID[id] = next
}

func (f *followers) heard(id raft.ServerID, call *appendCall, reply *appendReply) {
	now := time.Now()
	f.update(id, func(follower *follower) {
		follower.heardAt, follower.clock, follower.condition = now, reply.Clock, reply.Condition
		follower.missedTerm = 0
		if !reply.Success || call.PrevIndex == 0 {
			return
		}
		if now.Sub(follower.matchedAt) >= liveTime {
			follower.steadySince = now
		}
		follower.matched, follower.matchedAt = call.last(), now
		follower.needs, follower.neededAt = follower.matched, now
	})
}

func (f *followers) missed(id raft.ServerID, term uint64) {
	f.update(id, func(follower *follower) {
		if term > follower.missedTerm {
			follower.missedTerm, follower.missedAt = term, time.Now()
		}
	})
}

// hold keeps the log from index on for a follower that is receiving a snapshot,
// until holdTime after release. Writes are no measure of the transfer: buffers may
// take the last of them long before the follower has installed it.
func (f *followers) hold(id raft.ServerID, index uint64) (release func()) {
	f.update(id, func(follower *follower) { follower.needs, follower.receiving = index, follower.receiving+1 })
	return func() {
		f.update(id, func(follower *follower) { follower.neededAt, follower.receiving = time.Now(), follower.receiving-1 })
	}
}

// oldestNeeded returns the oldest entry that a follower needs, up to limit.
func (f *followers) oldestNeeded(limit uint64) uint64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, follower := range f.byID {
		if follower.receiving > 0 || time.Since(follower.neededAt) < holdTime {
			limit = min(limit, follower.needs)
		}
	}
	return limit
}

func (f *followers) watched() (ids []raft.ServerID) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for id, follower := range f.byID {
		if follower.condition.Watched && follower.live() {
			ids = append(ids, id)
		}
	}
	return ids
}

// Lags returns the last index of a leader's log, and how many entries each
// follower has yet to store. It leaves out those that it knows nothing of.
func (r *Replica) Lags() (last uint64, lags map[ID]uint64) {
	status := r.Status()
	last, lags = status.LastIndex, map[ID]uint64{}
	for _, id := range append(status.Voters, status.Learners...) {
		if matched := r.followers.get(id.serverID()).matched; matched > 0 {
			lags[id] = last - min(matched, last)
		}
	}
	return last, lags
}

// ShortOfRoom reports whether another replica has told this one, its leader, that
// its disk is nearly full.
func (r *Replica) ShortOfRoom(id ID) bool {
	if id == r.config.ID {
		return r.config.Condition().Short
	}
	return r.followers.get(id.serverID()).condition.Short
}

// Silence returns how long another member has not answered this one, its leader,
// within the present term.
func (r *Replica) Silence(id ID) time.Duration {
	if f := r.followers.get(id.serverID()); r.life.Load().leads(f.missedTerm) {
		return time.Since(f.missedAt)
	}
	return 0
}
