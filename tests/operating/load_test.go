package operating

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

const (
	loadWriters = 3
	loadPause   = 25 * time.Millisecond
	// calmTimeout is an election timeout that a busy machine does not set off, so a
	// strict load can blame the cluster for every failure. It also keeps an election
	// from quickly covering up for a handover that did not happen.
	calmTimeout = 5 * time.Second
)

// load writes records of new names through the nodes in its rotation, and reads
// each back through any.
type load struct {
	t *testing.T
	// strict sends each request once, and half of the writes without a key.
	strict bool
	stop   func()

	// routing is read-locked for the length of a write and its read.
	routing sync.RWMutex
	client  *testcluster.Client
	nodes   []int

	mu      sync.Mutex
	written map[string][]string
	count   int
}

// strictLoad fails the test if any request fails.
func strictLoad(t *testing.T, c *testcluster.Client, nodes ...int) *load {
	return (&load{t: t, strict: true, client: c, nodes: nodes}).start()
}

// patientLoad repeats its requests, for tests in which nodes crash.
func patientLoad(t *testing.T, c *testcluster.Client, nodes ...int) *load {
	return (&load{t: t, client: c, nodes: nodes}).start()
}

func (l *load) start() *load {
	ctx, cancel := context.WithCancel(l.t.Context())
	var writing sync.WaitGroup
	l.written, l.stop = map[string][]string{}, func() { cancel(); writing.Wait() }
	l.t.Cleanup(l.stop)
	for writer := range loadWriters {
		writing.Go(func() {
			for i := 0; ctx.Err() == nil; i++ {
				if err := l.write(spaces[i%len(spaces)], fmt.Sprintf("w%d-%d", writer, i)); err != nil && l.t.Context().Err() == nil {
					l.t.Errorf("at %s: %v", time.Now().Format(time.StampMilli), err)
				}
				time.Sleep(loadPause)
			}
		})
	}
	return l
}

func (l *load) write(space, entity string) error {
	l.routing.RLock()
	defer l.routing.RUnlock()
	write := put(space, entity, 32)
	if l.strict && rand.IntN(2) == 0 {
		write.Header = nil
	}
	if err := l.send(write); err != nil {
		return err
	}
	l.mu.Lock()
	l.written[space] = append(l.written[space], entity)
	l.count++
	l.mu.Unlock()
	return l.send(get(space, "records", "notes", entity))
}

func (l *load) send(r testcluster.Request) (err error) {
	once := func() (any, error) {
		node := l.nodes[rand.IntN(len(l.nodes))]
		if _, err := testcluster.Call[any](l.t.Context(), l.client, node, r); err != nil {
			return nil, fmt.Errorf("%s %s on %s: %w", r.Method, r.Path, testcluster.Name(node), err)
		}
		return nil, nil
	}
	if l.strict {
		_, err = once()
	} else {
		_, err = testcluster.Retry(l.t.Context(), once)
	}
	return err
}

// route changes the rotation, once the requests under way have ended.
func (l *load) route(c *testcluster.Client, nodes ...int) {
	l.routing.Lock()
	defer l.routing.Unlock()
	l.client, l.nodes = c, nodes
}

func (l *load) acknowledged() (entities map[string][]string, count int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.written), l.count
}

// awaitRound waits until every space has been written again.
func (l *load) awaitRound() {
	l.t.Helper()
	_, before := l.acknowledged()
	must.Await(l.t, func() error {
		if _, now := l.acknowledged(); now < before+loadWriters*len(spaces) {
			return fmt.Errorf("the load has made only %d more writes", now-before)
		}
		return nil
	})
}

// finish stops the load, and checks that the replicas agree and have each of its
// writes exactly once.
func (l *load) finish(node int) {
	l.t.Helper()
	l.awaitRound()
	l.stop()
	expect.Must(l.t, l.client.Verify(l.t.Context(), node))
	written, _ := l.acknowledged()
	holdsOnce(l.t, records(l.t, l.client, node), written)
}

func holdsOnce(t *testing.T, have map[string][]protocol.Record, entities map[string][]string) {
	t.Helper()
	for space, written := range entities {
		for _, entity := range written {
			if !slices.ContainsFunc(have[space], func(r protocol.Record) bool { return r.Entity == entity && r.Version == 1 }) {
				t.Fatalf("%s of %s was acknowledged, but is not there at version 1", entity, space)
			}
		}
	}
}
