package history

import (
	"sync"
	"time"
)

// Recorder builds a history. It is safe for concurrent use.
type Recorder struct {
	began time.Time

	mu        sync.Mutex
	history   History
	successes map[Kind]int
}

// NewRecorder starts a run's clock.
func NewRecorder(mode string, seed uint64) *Recorder {
	return &Recorder{began: time.Now(), history: History{Mode: mode, Seed: seed}, successes: map[Kind]int{}}
}

// Now is the time since the run began.
func (r *Recorder) Now() time.Duration { return time.Since(r.began) }

// Add records a request that has ended. It must not be changed afterwards.
func (r *Recorder) Add(op *Op) {
	r.Edit(func(h *History) {
		op.Index, h.Ops = len(h.Ops), append(h.Ops, op)
		if op.Outcome == OK {
			r.successes[op.Kind]++
		}
	})
}

// Edit lets change see and alter the history.
func (r *Recorder) Edit(change func(*History)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.history)
}

// Successes counts the requests of a kind that have had a verdict.
func (r *Recorder) Successes(kind Kind) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.successes[kind]
}

// History returns the history, once nothing more is being recorded.
func (r *Recorder) History() *History { return &r.history }
