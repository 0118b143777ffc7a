package engine

import "github.com/synodsync/synod/protocol"

// Epoch names the space's history, given the epoch of its shard.
func (s *Space) Epoch(shard int64) int64 { return max(shard, s.Erased) }

// CheckEpoch returns the reset that a client from another epoch must make, or nil.
func (s *Space) CheckEpoch(shard, client int64) *protocol.Problem {
	switch epoch := s.Epoch(shard); {
	case client == epoch:
		return nil
	case client < s.Erased:
		return protocol.Reset(protocol.CodeErased, "the space was erased; its epoch is %d now, not %d", epoch, client)
	default:
		return protocol.Reset(protocol.CodeEpochChanged, "the space's epoch is %d, not %d", epoch, client)
	}
}

// erase deletes all of the space's data, and begins a new epoch.
func (r *run) erase() {
	r.state.Clear()
	r.space = Space{Erased: max(r.now, r.space.Epoch(r.env.Epoch)+1)}
}
