package shard

import (
	"slices"
	"time"

	"github.com/hashicorp/raft"
)

// majority returns the greatest value that a majority of the voters has reached.
func (l *life) majority(own int64, theirs func(follower) int64) int64 {
	values := make([]int64, 0, 8)
	for _, server := range l.members() {
		switch {
		case server.Suffrage != raft.Voter:
		case string(server.ID) == l.name:
			values = append(values, own)
		default:
			values = append(values, theirs(l.followers.get(server.ID)))
		}
	}
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[(len(values)-1)/2]
}

// stamp returns the latest time that a majority of the voters' clocks has
// reached, so that one wrong clock moves nothing. It is 0, which moves nothing
// either, until a majority has been heard.
func (l *life) stamp() int64 {
	return l.majority(l.config.Now().UnixMilli(), func(f follower) int64 {
		if f.heardAt.IsZero() {
			return 0
		}
		return f.clock + time.Since(f.heardAt).Milliseconds()
	})
}

// noteRoom works out whether the leader and a majority have disk space to spare.
func (l *life) noteRoom() {
	room := l.majority(1, func(f follower) int64 {
		if f.condition.Short && f.live() {
			return 0
		}
		return 1
	})
	l.crowded.Store(room == 0)
}

// HasRoom reports whether the group should take writes that add data.
func (r *Replica) HasRoom() bool {
	l := r.life.Load()
	return l.raft.State() != raft.Leader || !l.crowded.Load() && !r.config.Condition().Short
}
