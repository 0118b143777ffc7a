package fsm

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/synodsync/synod/internal/store"
)

// A checkpoint pins memory and files, so few are kept, and not for long.
const (
	maxCheckpoints = 8
	checkpointLife = 30 * time.Second
)

// ErrNoCheckpoint says that a replica does not have its state as of an entry:
// it went past it by a snapshot or a restart, or was asked too late.
var ErrNoCheckpoint = errors.New("the replica no longer has its state as of that entry")

type checkpoints struct {
	mu   sync.Mutex
	kept []checkpoint
}

type checkpoint struct {
	index uint64
	view  *store.View
}

// checkpoint keeps a view of the state as of the entry just applied. The view is
// in place before anyone can learn that the entry was applied.
func (f *FSM) checkpoint() error {
	if err := f.settle(0); err != nil {
		return err
	}
	view, err := f.config.DB.View(f.config.Span)
	if err != nil {
		return err
	}
	c, index := &f.checkpoints, f.position.Index
	c.mu.Lock()
	c.kept = append(c.kept, checkpoint{index: index, view: view})
	oldest, crowded := c.kept[0].index, len(c.kept) > maxCheckpoints
	c.mu.Unlock()
	if crowded {
		c.drop(oldest)
	}
	time.AfterFunc(checkpointLife, func() { c.drop(index) })
	return nil
}

func (c *checkpoints) take(index uint64) *store.View {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.kept, func(kept checkpoint) bool { return kept.index == index })
	if i < 0 {
		return nil
	}
	view := c.kept[i].view
	c.kept = slices.Delete(c.kept, i, i+1)
	return view
}

func (c *checkpoints) drop(index uint64) {
	c.dropWhere(func(kept uint64) bool { return kept == index })
}

func (c *checkpoints) dropAll() {
	c.dropWhere(func(uint64) bool { return true })
}

func (c *checkpoints) dropWhere(unwanted func(index uint64) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.kept = slices.DeleteFunc(c.kept, func(kept checkpoint) bool {
		if !unwanted(kept.index) {
			return false
		}
		// Nothing was read from it, so it has no error to report.
		_ = kept.view.Close()
		return true
	})
}

// Checksum sums the state as of the checkpoint at index, which it uses up.
func (f *FSM) Checksum(ctx context.Context, index uint64) (store.Checksum, error) {
	view := f.checkpoints.take(index)
	if view == nil {
		return store.Checksum{}, ErrNoCheckpoint
	}
	sum, err := view.Export(discardUntil{ctx})
	return sum, errors.Join(err, view.Close())
}

// discardUntil is a writer that fails once its context ends.
type discardUntil struct{ ctx context.Context }

func (d discardUntil) Write(p []byte) (int, error) { return len(p), d.ctx.Err() }
