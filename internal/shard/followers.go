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
	// missedSince is when Silence first looked at it after its last reply.
	missedSince time.Time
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
		follower.missedSince = time.Time{}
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
