package shard

import (
	"cmp"
	"slices"
	"sync"
	"time"
)

// Bounds on what waits for a leader. A proposal counts for proposalBytes besides
// its command, so many small ones are bounded too.
const (
	maxQueueBytes    = 64 << 20
	minQueueBytes    = 4 << 20
	proposalBytes    = 4 << 10
	maxEntryBytes    = 512 << 10
	maxEntryCommands = 512
)

// maxBacklog is how much work may wait, at the pace at which it is being done.
// More would only run out of time.
const maxBacklog = time.Second

// shareOf gives one share's part of the queue.
func shareOf(bytes int) int { return bytes / 8 * 3 }

type proposal struct {
	// share names whose part of the queue the proposal takes up.
	share string
	// command is nil for a checkpoint.
	command []byte
	since   time.Time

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
	// taken is the size of the last entry if it left others waiting, or else 0.
	taken int
	// bytesPerSecond is the pace of such entries, and 0 while there are none.
	bytesPerSecond float64
}

// add fails if there is no room. A share with nothing waiting may take one
// proposal that is larger than a share, such as a restore's row with a big conflict.
func (q *queue) add(p *proposal) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	limit := maxQueueBytes
	// One slow entry is no overload, so the pace counts only once the wait bears it out.
	if p.since = time.Now(); q.bytesPerSecond > 0 && len(q.waiting) > 0 && p.since.Sub(q.waiting[0].since) > maxBacklog/2 {
		limit = int(min(max(q.bytesPerSecond*maxBacklog.Seconds(), minQueueBytes), maxQueueBytes))
	}
	switch share := q.shares[p.share]; {
	case share > 0 && share+p.bytes() > shareOf(limit):
		return ErrShareFull
	case q.bytes > 0 && q.bytes+p.bytes() > limit:
		return ErrOverloaded
	}
	if q.shares == nil {
		q.shares = map[string]int{}
	}
	q.waiting = append(q.waiting, p)
	q.bytes += p.bytes()
	q.shares[p.share] += p.bytes()
	nudge(q.wake)
	return nil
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
	n, before := 0, q.bytes
	for size := 0; n < min(len(q.waiting), maxEntryCommands) && size < maxEntryBytes; n++ {
		size += len(q.waiting[n].command)
		q.release(q.waiting[n])
	}
	taken := slices.Clone(q.waiting[:n])
	q.waiting = slices.Delete(q.waiting, 0, n)
	if q.taken = before - q.bytes; len(q.waiting) == 0 {
		q.taken, q.bytesPerSecond = 0, 0
	}
	return taken
}

// pace notes how long the last entry took.
func (q *queue) pace(took time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.taken == 0 {
		return
	}
	const weight = 0.2
	latest := float64(q.taken) / max(took, time.Microsecond).Seconds()
	q.bytesPerSecond = weight*latest + (1-weight)*cmp.Or(q.bytesPerSecond, latest)
}

func (q *queue) size() int64 {
	q.mu.Lock()
	defer q.mu.Unlock()
	return int64(q.bytes)
}
