package shard

import "github.com/hashicorp/raft"

// Lags returns the last index of a leader's log, and how many entries each
// follower has yet to store. It leaves out those that it knows nothing of.
func (r *Replica) Lags() (last uint64, lags map[ID]uint64) {
	last, _ = r.config.Log.Last()
	status := r.Status()
	lags = map[ID]uint64{}
	for _, id := range append(status.Voters, status.Learners...) {
		if matched := r.followers.get(raft.ServerID(id.String())).matched; matched > 0 {
			lags[id] = last - min(matched, last)
		}
	}
	return last, lags
}
