package shard

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/raft"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/raftlog"
)

// slowStore stores entries only while its gate is nil or open.
type slowStore struct {
	raftlog.Store
	gate atomic.Pointer[chan struct{}]
}

func (s *slowStore) StoreLogs(logs []*raft.Log) error {
	if gate := s.gate.Load(); gate != nil {
		<-*gate
	}
	return s.Store.StoreLogs(logs)
}

func TestALeaderSendsWhileItSyncsButCommitsOnlyAfter(t *testing.T) {
	t.Parallel()
	for name, members := range map[string][2][]ID{"a voter": {{self, second}}, "a learner": {{self}, {second}}} {
		t.Run("beside "+name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, members[0], members[1]...)
			// The lead must outlast a busy machine.
			r.config.ElectionTimeout = patience
			follower := r.play(second)
			r.lead()
			_, last := r.config.Log.Bounds()
			gate := make(chan struct{})
			r.entries.gate.Store(&gate)
			committed := make(chan struct{})
			go func() {
				defer close(committed)
				r.commit("a")
			}()
			if len(members[0]) > 1 {
				await(t, "the follower to get the entry", func() bool { return follower.stored.Load() > last })
			}
			ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
			defer cancel()
			if r.config.FSM.Await(ctx, last+1) == nil || r.life.Load().raft.CommitIndex() > last {
				t.Error("the entry was committed before the leader had it on disk")
			}
			close(gate)
			<-committed
			_, kept := r.afterPowerLoss().config.Log.Bounds()
			expect.Equal(t, "the last entry after a power loss", kept, last+1)
		})
	}
}
