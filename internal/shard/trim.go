package shard

import (
	"math/rand/v2"
	"time"

	"github.com/synodsync/synod/internal/wait"
)

const (
	trimInterval = 500 * time.Millisecond
	// maxHeldLogBytes is how much more log a leader keeps for a follower that is
	// catching up. Past it, the follower will need another snapshot.
	maxHeldLogBytes = 2 << 30
)

// trimLog keeps the log near its size, until the replica closes.
func (r *Replica) trimLog() {
	log, keep := r.config.Log, r.config.KeepLogBytes
	for wait.For(r.ctx, wait.Tick(trimInterval)) {
		size := log.Bytes()
		if size <= keep+keep/4 {
			continue
		}
		// Trimming holds up the node's log for a moment, so replicas take turns.
		if !wait.For(r.ctx, rand.N(trimInterval)) {
			return
		}
		applied := r.config.FSM.Position().Index
		needed := applied
		if size <= keep+maxHeldLogBytes {
			needed = r.followers.oldestNeeded(applied)
		}
		if first, _ := log.Bounds(); needed <= first {
			continue
		}
		// The log is the state's only journal, so the state goes to disk first.
		err := r.config.FSM.Sync()
		if err == nil {
			err = log.Trim(needed, keep, &r.order)
		}
		if err != nil {
			r.config.Fail(err)
			return
		}
		first, _ := log.Bounds()
		r.config.Logger.Debug("trimmed the log", "first", first)
	}
}
