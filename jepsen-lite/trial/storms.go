package trial

import (
	"context"
	"errors"
	"time"

	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/jepsen-lite/history"
)

const (
	stormTime = 8 * time.Second
	// lullWrites is how many writes must succeed between two storms. Faults without
	// a break can keep a cluster down, where it has nothing to get wrong.
	lullWrites = 20
)

// injure injects faults for the plan's time, and on until enough has happened. If
// that takes too long, the checkers say so.
func (t *trial) injure(ctx context.Context) error {
	began := t.recorder.Now()
	ctx, cancel := context.WithTimeout(ctx, t.Time+t.Bound)
	defer cancel()
	for length := t.Time; ctx.Err() == nil; {
		if err := t.storm(ctx, min(length, stormTime)); err != nil {
			return err
		}
		left, lull := began+t.Time-t.recorder.Now(), t.recorder.Now()
		if left <= 0 && t.writesSince(began) >= t.Limits.Successes {
			break
		}
		await(ctx, t.Bound, func() bool { return t.writesSince(lull) >= lullWrites })
		length = max(left, 2*time.Second)
	}
	// A snapshot may be on its way.
	for !await(ctx, time.Second, func() bool { return t.countInLogs(installed) >= t.Limits.Installs }) && ctx.Err() == nil {
		if err := t.nemesis.ForceInstall(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (t *trial) storm(ctx context.Context, length time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, length)
	defer cancel()
	return t.nemesis.Storm(ctx)
}

func (t *trial) writesSince(began time.Duration) (count int) {
	t.recorder.Edit(func(h *history.History) {
		for i := len(h.Ops) - 1; i >= 0 && h.Ops[i].End >= began; i-- {
			if op := h.Ops[i]; op.Outcome == history.OK && len(op.Writes) > 0 {
				count++
			}
		}
	})
	return count
}

// await reports whether something came true in time.
func await(ctx context.Context, patience time.Duration, done func() bool) bool {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return testcluster.Until(ctx, func() error {
		if !done() {
			return errors.New("not yet")
		}
		return nil
	}) == nil
}
