package tests

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/synodsync/synod/internal/cluster"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/fsm"
	"github.com/synodsync/synod/internal/store"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

// gated is a machine that applies nothing while its gate is locked.
type gated struct {
	fsm.Machine
	gate *sync.RWMutex
}

func (m gated) Apply(batch *store.Batch, stamp fsm.Stamp, command []byte) any {
	m.gate.RLock()
	defer m.gate.RUnlock()
	return m.Machine.Apply(batch, stamp, command)
}

func TestAFloodedSpaceIsRefusedUnreadAndItsNeighbourIsNot(t *testing.T) {
	var gate sync.RWMutex
	c := testcluster.Start(t, testcluster.Options{Nodes: 3, Shards: 1, Configure: func(_ int, config *cluster.Config) {
		config.WrapMachine = func(m fsm.Machine) fsm.Machine { return gated{m, &gate} }
	}})
	apply(t, c.Client, 0, "calm", newNote("first", "before"))
	follower := (testcluster.Number(must.Retry(t, func() (protocol.Shard, error) { return c.Locate(t.Context(), 0, "busy") }).Leader) + 1) % 3

	gate.Lock()
	open := sync.OnceFunc(gate.Unlock)
	defer open()
	var (
		flood   sync.WaitGroup
		stop    atomic.Bool
		refused sync.Map
	)
	defer stop.Store(true)
	title := strings.Repeat("x", 900_000)
	for writer := range 32 {
		flood.Go(func() {
			for i := 0; !stop.Load(); i++ {
				m := newNote(fmt.Sprint(writer, "-", i), title)
				if _, err := c.Push(t.Context(), follower, "busy", m); testcluster.Code(err) == protocol.CodeOverloaded {
					refused.Store(m.ID, true)
				}
			}
		})
	}
	garbage := func(space string) protocol.Code {
		_, err := testcluster.Call[any](t.Context(), c.Client, follower, testcluster.Request{Method: http.MethodPost, Path: testcluster.SpacePath(space, "push"), Body: "not JSON"})
		return testcluster.Code(err)
	}
	must.Await(t, func() error {
		if garbage("busy") != protocol.CodeOverloaded {
			return errors.New("the node still reads what is sent to the flooded space")
		}
		return nil
	})
	expect.Equal(t, "garbage for another space", garbage("calm"), protocol.CodeInvalidRequest)
	stop.Store(true)
	open()
	flood.Wait()

	apply(t, c.Client, follower, "busy", newNote("last", "after"))
	for _, commit := range commits(t, c.Client, follower, "busy") {
		if _, found := refused.Load(commit.Provenance.MutationID); found {
			t.Errorf("%s got 429, and was applied", commit.Provenance.MutationID)
		}
	}
}
