package testcluster

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"
)

// Node is one machine of a cluster. Its disk, clock and log outlast its runs.
type Node struct {
	Index int
	Name  string
	Disk  *Disk
	Log   Log

	cluster     *Cluster
	addresses   atomic.Pointer[addresses]
	clockOffset atomic.Int64

	// mu is held while the node starts or ends.
	mu      sync.Mutex
	run     *run // nil while it is stopped
	failure error
}

// URL is where the node's API is. While the node is stopped, connections to it
// are closed unanswered.
func (n *Node) URL() string { return "http://" + n.addresses.Load().http.address() }

// SetClock puts the node's clock this far ahead of the true time.
func (n *Node) SetClock(offset time.Duration) { n.clockOffset.Store(int64(offset)) }

func (n *Node) now() time.Time { return time.Now().Add(time.Duration(n.clockOffset.Load())) }

// Running reports whether the node has been started and has not ended since.
func (n *Node) Running() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.run != nil
}

// Failure returns the error with which the node ended its latest run by itself,
// as a process would exit, or nil.
func (n *Node) Failure() error {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.failure
}

// Start starts the node, unless it is running. Its seeds are the present
// addresses of all nodes. It does not wait for the node to be ready.
func (n *Node) Start() error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.run != nil {
		return nil
	}
	n.Log.Note("starting")
	r, err := startRun(n)
	if err != nil {
		return fmt.Errorf("start %s: %w", n.Name, err)
	}
	n.run, n.failure = r, nil
	go n.exitOnFailure(r)
	return nil
}

func (n *Node) exitOnFailure(r *run) {
	select {
	case <-r.life.Done():
	case err := <-r.node.Failed():
		n.mu.Lock()
		defer n.mu.Unlock()
		if n.run == r {
			n.failure = errors.Join(err, n.crash("failed: "+err.Error(), allWrites, 0))
		}
	}
}

// Stop ends the node as SIGTERM would. It waits for a disk that is stalled.
func (n *Node) Stop() error {
	n.mu.Lock()
	defer n.mu.Unlock()
	r := n.run
	if n.run = nil; r == nil {
		return nil
	}
	n.Log.Note("stopping")
	defer r.cutOff()
	return errors.Join(r.server.Stop(0), r.node.Close())
}

const allWrites = 100

// Crash ends the node as kill -9 would: nothing more leaves it or reaches its
// disk, which keeps all that was written.
func (n *Node) Crash() error { return n.CrashKeeping(allWrites, 0) }

// PowerOff is like Crash, but the disk keeps only what was synced.
func (n *Node) PowerOff() error { return n.CrashKeeping(0, 0) }

// CrashKeeping is like Crash, but each block and file name that was not synced
// survives with this chance in a hundred, as drawn from seed.
func (n *Node) CrashKeeping(percent int, seed uint64) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.crash(fmt.Sprintf("crashed, keeping %d%% of unsynced writes", percent), percent, seed)
}

func (n *Node) crash(why string, percent int, seed uint64) error {
	r := n.run
	if n.run = nil; r != nil {
		// The network goes first, so the disk has whatever was acknowledged.
		r.cutOff()
		defer r.abandon()
	}
	n.Log.Note(why)
	return n.Disk.crash(percent, rand.New(rand.NewPCG(seed, 0)))
}

// Wipe crashes the node if it is running, and empties its disk.
func (n *Node) Wipe() error {
	n.mu.Lock()
	defer n.mu.Unlock()
	return errors.Join(n.crash("wiped", 0, 0), n.Disk.wipe())
}

// Move gives the node new addresses. It must be stopped.
func (n *Node) Move() error {
	at, err := n.cluster.newAddresses()
	if err == nil {
		n.addresses.Store(at)
	}
	return err
}

// SwapAddresses gives two nodes each other's addresses. Both must be stopped.
func (n *Node) SwapAddresses(other *Node) {
	n.addresses.Store(other.addresses.Swap(n.addresses.Load()))
}

func (n *Node) discard() {
	n.mu.Lock()
	defer n.mu.Unlock()
	if r := n.run; r != nil {
		n.run = nil
		r.cutOff()
		r.abandon()
	}
	n.Disk.Mend()
}
