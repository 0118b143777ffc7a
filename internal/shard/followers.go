package shard

import (
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/raft"
)

// A follower not heard from for this long holds nothing back.
const followerPatience = 10 * time.Second

// followers is what a leader has learnt from the other replicas' replies.
type followers struct {
	mu   sync.Mutex
	byID map[raft.ServerID]*follower
}

type follower struct {
	// clock is what its clock showed at clockRead, in Unix milliseconds.
	clock     int64
	clockRead time.Time
	// needs is the oldest entry that it will need, as of needsSince.
	needs      uint64
	needsSince time.Time
	watched    bool
}

func (f *followers) update(id raft.ServerID, change func(*follower)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.byID == nil {
		f.byID = map[raft.ServerID]*follower{}
	}
	if f.byID[id] == nil {
		f.byID[id] = new(follower)
	}
	change(f.byID[id])
}

func (f *followers) heard(id raft.ServerID, call *appendCall, reply *appendReply) {
	now := time.Now()
	f.update(id, func(follower *follower) {
		follower.clock, follower.clockRead, follower.watched = reply.Clock, now, reply.Watched
		if reply.Success && call.PrevIndex > 0 {
			follower.needs, follower.needsSince = call.PrevIndex+uint64(len(call.Entries)), now
		}
	})
}

// hold keeps the log from index on for a follower that is receiving a snapshot.
func (f *followers) hold(id raft.ServerID, index uint64) {
	f.update(id, func(follower *follower) { follower.needs, follower.needsSince = index, time.Now() })
}

// oldestNeeded returns the oldest entry that a live follower needs, up to limit.
func (f *followers) oldestNeeded(limit uint64) uint64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, follower := range f.byID {
		if time.Since(follower.needsSince) < followerPatience {
			limit = min(limit, follower.needs)
		}
	}
	return limit
}

func (f *followers) watched() (ids []raft.ServerID) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for id, follower := range f.byID {
		if follower.watched && time.Since(follower.clockRead) < electionTimeout {
			ids = append(ids, id)
		}
	}
	return ids
}

// stamp returns the latest time that a majority of the voters' clocks has
// reached, so that one wrong clock moves nothing. It is 0, which moves nothing
// either, until a majority has been heard.
func (l *life) stamp() int64 {
	var clocks []int64
	l.followers.mu.Lock()
	for _, server := range l.members() {
		switch follower := l.followers.byID[server.ID]; {
		case server.Suffrage != raft.Voter:
		case string(server.ID) == l.name:
			clocks = append(clocks, l.config.Now().UnixMilli())
		case follower != nil && !follower.clockRead.IsZero():
			clocks = append(clocks, follower.clock+time.Since(follower.clockRead).Milliseconds())
		default:
			clocks = append(clocks, 0)
		}
	}
	l.followers.mu.Unlock()
	if len(clocks) == 0 {
		return 0
	}
	slices.Sort(clocks)
	return clocks[(len(clocks)-1)/2]
}
