package tests

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

const (
	loadWriters = 8
	// progressWrites is how many writes show that a cluster is under load.
	progressWrites = 10
)

// load is a set of replicas that push one mutation after another. Each sends its
// mutation again, to the next node, until it has a result.
type load struct {
	client   *testcluster.Client
	writers  []*writer
	stopping atomic.Bool
	running  sync.WaitGroup
}

type writer struct {
	space, replica string
	acknowledged   atomic.Int64
	// sent, results and err are read once the writer has stopped.
	sent    []protocol.Mutation
	results []protocol.Result
	err     error
}

func startLoad(t *testing.T, c *testcluster.Client, spaces ...string) *load {
	l := &load{client: c}
	for i := range loadWriters {
		w := &writer{space: spaces[i%len(spaces)], replica: fmt.Sprint("writer-", i)}
		l.writers = append(l.writers, w)
		l.running.Go(func() { l.write(t, w, i) })
	}
	t.Cleanup(l.stop)
	return l
}

func (l *load) write(t *testing.T, w *writer, node int) {
	for sequence := int64(1); w.err == nil && !l.stopping.Load(); sequence++ {
		m := newNote(fmt.Sprint(w.replica, "-", sequence), "under load")
		m.Replica, m.Sequence = w.replica, sequence
		var results []protocol.Result
		results, w.err = testcluster.Retry(t.Context(), func() ([]protocol.Result, error) {
			node++
			return l.client.Push(t.Context(), node%len(l.client.URLs()), w.space, m)
		})
		w.sent, w.results = append(w.sent, m), append(w.results, results...)
		w.acknowledged.Add(int64(len(results)))
	}
}

func (l *load) stop() {
	l.stopping.Store(true)
	l.running.Wait()
}

// awaitProgress returns once every writer has had more writes acknowledged.
func (l *load) awaitProgress(t *testing.T) {
	t.Helper()
	var goals []int64
	for _, w := range l.writers {
		goals = append(goals, w.acknowledged.Load()+progressWrites)
	}
	must.Await(t, func() error {
		for i, w := range l.writers {
			if n := w.acknowledged.Load(); n < goals[i] {
				return fmt.Errorf("%s has %d writes acknowledged, not %d", w.replica, n, goals[i])
			}
		}
		return nil
	})
}

// wantExactlyOnce stops the load. On every node, each mutation must be at the
// commit that its result named and nowhere else, and a retry must get that result.
func (l *load) wantExactlyOnce(t *testing.T) {
	t.Helper()
	l.stop()
	feeds := map[string]map[int64]string{}
	for _, w := range l.writers {
		expect.Must(t, w.err)
		if feeds[w.space] == nil {
			feeds[w.space] = map[int64]string{}
		}
		for i, result := range w.results {
			if other, taken := feeds[w.space][result.Commit]; taken || result.Status != protocol.StatusApplied {
				t.Fatalf("got %+v; its commit also went to %q", result, other)
			}
			feeds[w.space][result.Commit], w.results[i].Replayed = result.ID, true
		}
	}
	for node := range l.client.URLs() {
		for _, w := range l.writers {
			expect.Equal(t, "the retries of "+w.replica, l.replay(t, node, w), w.results)
		}
		for space, want := range feeds {
			got := map[int64]string{}
			for _, commit := range commits(t, l.client, node, space) {
				got[commit.Commit] = commit.Provenance.MutationID
			}
			expect.Equal(t, "the feed of "+space, got, want)
		}
	}
	expect.Must(t, l.client.Verify(t.Context(), 0))
}

func (l *load) replay(t *testing.T, node int, w *writer) (results []protocol.Result) {
	t.Helper()
	for part := range slices.Chunk(w.sent, protocol.MaxPushMutations) {
		results = append(results, must.Retry(t, func() ([]protocol.Result, error) { return l.client.Push(t.Context(), node, w.space, part...) })...)
	}
	return results
}
