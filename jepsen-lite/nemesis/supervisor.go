package nemesis

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/wait"
	"github.com/synodsync/synod/jepsen-lite/history"
)

const restartDelay = 100 * time.Millisecond

// node is one machine. Whoever holds claim decides whether it runs.
type node struct {
	index int
	// inService says that it should be running, faults aside.
	inService atomic.Bool

	claim sync.Mutex
	up    bool
	// excuses are words from the errors with which it has been given cause to end.
	excuses []string
}

// InService lists the nodes that should be running, faults aside.
func (n *Nemesis) InService() (list []int) {
	for _, node := range n.nodes {
		if node.inService.Load() {
			list = append(list, node.index)
		}
	}
	return list
}

// Supervise starts each node in service that is down and that no fault holds, as
// an init system would, until the context ends.
func (n *Nemesis) Supervise(ctx context.Context) {
	var supervisors sync.WaitGroup
	for _, node := range n.nodes {
		supervisors.Go(func() {
			for wait.For(ctx, restartDelay) {
				n.claim(node.index)()
			}
		})
	}
	supervisors.Wait()
}

// claim takes nodes over. Releasing them starts those that should be running.
func (n *Nemesis) claim(indexes ...int) (release func()) {
	// Claiming in order keeps two lanes from waiting for each other.
	indexes = slices.Sorted(slices.Values(indexes))
	for _, i := range indexes {
		node := n.nodes[i]
		if node.claim.Lock(); node.up {
			n.noteExit(node, n.Cluster.Exit(i))
		}
	}
	return func() {
		for _, i := range indexes {
			node := n.nodes[i]
			if !node.up && node.inService.Load() {
				node.up = true
				n.noteExit(node, n.Cluster.Start(i))
			}
			node.claim.Unlock()
		}
	}
}

func (n *Nemesis) noteExit(node *node, cause error) {
	if cause == nil {
		return
	}
	node.up = false
	exit := history.Exit{Node: testcluster.Name(node.index), At: n.Recorder.Now(), Cause: cause.Error(), Provoked: node.excused(cause.Error())}
	n.Recorder.Edit(func(h *history.History) { h.Exits = append(h.Exits, exit) })
}

// down notes that claimed nodes have been ended, unless that failed.
func (n *Nemesis) down(err error, indexes ...int) {
	n.must(err)
	for _, i := range indexes {
		n.nodes[i].up = false
	}
}

// excuse lets a claimed node end with an error that has these words.
func (n *Nemesis) excuse(index int, words string) {
	if node := n.nodes[index]; !slices.Contains(node.excuses, words) {
		node.excuses = append(node.excuses, words)
	}
}

// Excused reports whether a node has been given cause to end with this error.
func (n *Nemesis) Excused(index int, cause string) bool {
	defer n.claim(index)()
	return n.nodes[index].excused(cause)
}

func (n *node) excused(cause string) bool {
	return slices.ContainsFunc(n.excuses, func(words string) bool { return strings.Contains(cause, words) })
}

// Restart kills a node and starts it again, which lets one that was drained rejoin.
func (n *Nemesis) Restart(index int) {
	defer n.claim(index)()
	n.down(n.Cluster.Kill(index), index)
}
