package main

import (
	"context"
	"slices"
	"sync"
	"time"
)

// attempt is one request of an open loop. Its times count from the loop's start.
type attempt struct {
	due, ended time.Duration
	err        error
}

// offer starts requests on a schedule, whatever became of the earlier ones, and
// returns once all have ended. A turn that finds no writer free is dropped, and so
// is what the load falls behind by, so only real requests count as offered.
func offer(ctx context.Context, writers []*writer, perSecond float64, length time.Duration, request func(w *writer) error) []attempt {
	var (
		mu sync.Mutex
		// The writer that was freed last goes first, as its buffers are warm.
		free     = slices.Clone(writers)
		attempts []attempt
		running  sync.WaitGroup
	)
	start, interval := time.Now(), time.Duration(float64(time.Second)/perSecond)
	for due := time.Duration(0); due < length && time.Since(start) < length && ctx.Err() == nil; due += interval {
		time.Sleep(due - time.Since(start))
		mu.Lock()
		if last := len(free) - 1; last >= 0 {
			w := free[last]
			free = free[:last]
			running.Go(func() {
				err := request(w)
				ended := time.Since(start)
				mu.Lock()
				defer mu.Unlock()
				free, attempts = append(free, w), append(attempts, attempt{due, ended, err})
			})
		}
		mu.Unlock()
	}
	running.Wait()
	return attempts
}
