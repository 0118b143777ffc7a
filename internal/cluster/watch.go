package cluster

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/internal/wait"
)

// awaitTime is how long one node waits on another for a space to change.
const awaitTime = 5 * time.Second

const (
	// restPerReader is several times what it costs a processor to serve one reader.
	restPerReader = 200 * time.Microsecond
	maxRest       = time.Second
)

// watchers wakes the readers who wait for a space to change. A reader is told
// only to look again, so a slow one holds nothing and delays nobody.
type watchers struct {
	mu     sync.Mutex
	spaces map[string]*watched
	// count lets a node with no readers skip the lock.
	count atomic.Int64
}

type watched struct {
	readers map[*Watch]struct{}
	// poll starts polling if the node is not rooted in the space's shard, and stop ends that.
	poll  func()
	stop  context.CancelFunc
	group *group
	// The readers are not woken again before restUntil. due is set if they will be then.
	restUntil time.Time
	due       bool
}

// Watch is one reader's wait on one space.
type Watch struct {
	// Changed yields when the space or the app may have changed since it last did.
	Changed chan struct{}

	node  *Node
	group *group
	space string
}

// Watch starts watching a space. Read it after this, and Close the watch.
func (n *Node) Watch(space string) *Watch {
	w := &Watch{Changed: make(chan struct{}, 1), node: n, group: n.shardOf(space), space: space}
	all := &n.watchers
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.spaces == nil {
		all.spaces = map[string]*watched{}
	}
	entry := all.spaces[space]
	if entry == nil {
		entry = &watched{readers: map[*Watch]struct{}{}, stop: func() {}, group: w.group}
		entry.poll = func() {
			if !w.group.rooted.Load() {
				var ctx context.Context
				ctx, entry.stop = context.WithCancel(n.ctx)
				go n.poll(ctx, w.group, space)
			}
		}
		entry.poll()
		all.spaces[space] = entry
	}
	entry.readers[w] = struct{}{}
	all.count.Add(1)
	w.group.readers.Add(1)
	return w
}

// Close ends the watch.
func (w *Watch) Close() {
	all := &w.node.watchers
	all.mu.Lock()
	defer all.mu.Unlock()
	entry := all.spaces[w.space]
	if delete(entry.readers, w); len(entry.readers) == 0 {
		entry.stop()
		delete(all.spaces, w.space)
	}
	all.count.Add(-1)
	w.group.readers.Add(-1)
}

// Wake makes Changed yield.
func (w *Watch) Wake() {
	select {
	case w.Changed <- struct{}{}:
	default:
	}
}

// InTouch reports whether the node knows of a leader for the space's shard.
func (w *Watch) InTouch() bool {
	l := w.group.local.Load()
	return l != nil && w.group.rooted.Load() && l.replica.Leader().Node != ""
}

func (e *watched) wake() {
	for w := range e.readers {
		w.Wake()
	}
}

// changed wakes a space's readers, and then rests for longer the more there are.
// Later changes reach them together, so a crowd cannot crowd out the writers.
func (all *watchers) changed(e *watched) {
	if e.due {
		return
	}
	now := time.Now()
	if rest := e.restUntil.Sub(now); rest > time.Millisecond {
		e.due = true
		time.AfterFunc(rest, func() {
			all.mu.Lock()
			defer all.mu.Unlock()
			e.due = false
			all.changed(e)
		})
		return
	}
	e.restUntil = now.Add(min(time.Duration(len(e.readers))*restPerReader/time.Duration(runtime.GOMAXPROCS(0)), maxRest))
	e.wake()
}

// SpacesChanged implements [fsm.Watcher].
func (all *watchers) SpacesChanged(names []string) {
	if all.count.Load() == 0 {
		return
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	for i, name := range names {
		if entry := all.spaces[name]; entry != nil && (i == 0 || name != names[i-1]) {
			all.changed(entry)
		}
	}
}

// AllChanged implements [fsm.Watcher].
func (all *watchers) AllChanged() {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, entry := range all.spaces {
		entry.wake()
	}
}

// rehome follows a change in whether the node is rooted in a shard.
func (all *watchers) rehome(g *group) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, entry := range all.spaces {
		if entry.group == g {
			entry.stop()
			entry.poll()
			entry.wake()
		}
	}
}

// poll stands in for a local FSM: it wakes a space's readers whenever a node
// that holds the shard says that the space has moved on.
func (n *Node) poll(ctx context.Context, g *group, space string) {
	var seen []byte
	for ctx.Err() == nil {
		waiting, cancel := context.WithTimeout(ctx, Patience)
		t := trip{node: n, group: g, repeatable: true}
		answer, err := t.toLeader(waiting, &errand{Task: taskAwait, Group: g.id, Space: space, Payload: seen})
		cancel()
		if err != nil || answer.Failed() {
			wait.For(ctx, retryDelay)
		} else if string(answer.Body) != string(seen) {
			seen = answer.Body
			n.watchers.SpacesChanged([]string{space})
		}
	}
}

// awaitHere answers with a space's mark once it differs from the errand's, or
// after a while.
func (n *Node) awaitHere(ctx context.Context, l *local, e *errand) (render.Answer, error) {
	w := n.Watch(e.Space)
	defer w.Close()
	// A replica that is cut off must not keep the other node waiting on it.
	if err := l.replica.Barrier(ctx); err != nil {
		return render.Answer{}, err
	}
	waiting, cancel := context.WithTimeout(ctx, awaitTime)
	defer cancel()
	for changed := l.replica.Changed(); ; {
		now, err := l.mark(ctx, e.Space)
		if err != nil || string(now) != string(e.Payload) {
			return render.Answer{Body: now}, err
		}
		select {
		case <-w.Changed:
			continue
		case <-changed:
		case <-waiting.Done():
		}
		return render.Answer{Body: now}, nil
	}
}

func (l *local) mark(ctx context.Context, name string) ([]byte, error) {
	view, err := l.state.View(ctx)
	if err != nil {
		return nil, err
	}
	space := engine.GetSpace(view.Space(name))
	if err := view.Close(); err != nil {
		return nil, err
	}
	return mark{Erased: space.Erased, Commit: space.Commit}.MarshalMsg(nil)
}
