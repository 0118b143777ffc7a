// Package wait lets time pass, and never outlasts a context.
package wait

import (
	"context"
	"time"
)

// For waits for d, and reports whether the context goes on.
func For(ctx context.Context, d time.Duration) bool { return Unless(ctx, d, nil) }

// Unless is like For, but also ends when wake yields.
func Unless(ctx context.Context, d time.Duration, wake <-chan struct{}) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-wake:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// Tick returns the time until the clock next shows a multiple of period. Chores
// that wait this long wake together, and waking costs more than most of them do.
func Tick(period time.Duration) time.Duration {
	return period - time.Duration(time.Now().UnixNano())%period
}
