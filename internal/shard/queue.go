package shard

import (
	"slices"
	"sync"
)

// Bounds on what waits for a leader. A proposal counts for proposalBytes besides
// its command, so many small ones are bounded too.
const (
	maxQueueBytes    = 64 << 20
	maxShareBytes    = 24 << 20
	proposalBytes    = 4 << 10
	maxEntryBytes    = 512 << 10
	maxEntryCommands = 512
)

type proposal struct {
	// share names whose part of the queue the proposal takes up.
	share string
	// command is nil for a checkpoint.
	command []byte

	done   chan struct{}
	index  uint64
	result any
	err    error
}

func (p *proposal) bytes() int { return proposalBytes + len(p.command) }

// queue holds the proposals that are not yet in an entry.
type queue struct {
	mu      sync.Mutex
	waiting []*proposal
	bytes   int
	shares  map[string]int
	wake    chan struct{}
}

// add reports whether there was room. A share with nothing waiting may take one
// proposal that is larger than a share, such as a restore's row with a big conflict.
func (q *queue) add(p *proposal) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if share := q.shares[p.share]; q.bytes > 0 && q.bytes+p.bytes() > maxQueueBytes || share > 0 && share+p.bytes() > maxShareBytes {
		return false
	}
	if q.shares == nil {
		q.shares = map[string]int{}
	}
	q.waiting = append(q.waiting, p)
	q.bytes += p.bytes()
	q.shares[p.share] += p.bytes()
	nudge(q.wake)
	return true
}

func (q *queue) release(p *proposal) {
	q.bytes -= p.bytes()
	if q.shares[p.share] -= p.bytes(); q.shares[p.share] == 0 {
		delete(q.shares, p.share)
	}
}

// withdraw reports whether the proposal was still waiting.
func (q *queue) withdraw(p *proposal) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	i := slices.Index(q.waiting, p)
	if i >= 0 {
		q.waiting = slices.Delete(q.waiting, i, i+1)
		q.release(p)
	}
	return i >= 0
}

// take removes the proposals for one entry, oldest first.
func (q *queue) take() []*proposal {
	q.mu.Lock()
	defer q.mu.Unlock()
	n := 0
	for size := 0; n < min(len(q.waiting), maxEntryCommands) && size < maxEntryBytes; n++ {
		size += len(q.waiting[n].command)
		q.release(q.waiting[n])
	}
	taken := slices.Clone(q.waiting[:n])
	q.waiting = slices.Delete(q.waiting, 0, n)
	return taken
}

func (q *queue) size() int64 {
	q.mu.Lock()
	defer q.mu.Unlock()
	return int64(q.bytes)
}
