package fsm

import (
	"context"
	"sync"

	"github.com/synodsync/synod/internal/store"
)

// progress shows other goroutines how far the readable state has got.
type progress struct {
	mu       sync.Mutex
	position store.Position
	// moved, if anyone waits, is closed at the next advance.
	moved chan struct{}
}

func (p *progress) advance(position store.Position) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.position = position
	if p.moved != nil {
		close(p.moved)
		p.moved = nil
	}
}

// behind returns nil if index is applied, or else a channel to wait on.
func (p *progress) behind(index uint64) <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.position.Index >= index {
		return nil
	}
	if p.moved == nil {
		p.moved = make(chan struct{})
	}
	return p.moved
}

// Position says how much of the log a view opened now would hold, at least.
func (f *FSM) Position() store.Position {
	f.progress.mu.Lock()
	defer f.progress.mu.Unlock()
	return f.progress.position
}

// Await returns once the entry at index can be read.
func (f *FSM) Await(ctx context.Context, index uint64) error {
	for moved := f.progress.behind(index); moved != nil; moved = f.progress.behind(index) {
		select {
		case <-moved:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
