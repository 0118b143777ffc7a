package main

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const warmUp = 500 * time.Millisecond

// together runs work for every writer at once, and counts those that fail.
func together(writers []*writer, work func(w *writer) error) error {
	failures := make([]error, len(writers))
	var running sync.WaitGroup
	for i, w := range writers {
		running.Go(func() { failures[i] = work(w) })
	}
	running.Wait()
	failures = slices.DeleteFunc(failures, func(err error) bool { return err == nil })
	if len(failures) > 0 {
		return fmt.Errorf("%d of %d clients failed, one with: %w", len(failures), len(writers), failures[0])
	}
	return nil
}

// requestRate has every writer make one request after another, and returns how
// many a second ended in the duration that follows the warm-up. Requests under
// way at its end are awaited, so that no outcome is unknown, but not counted.
func requestRate(writers []*writer, duration time.Duration, request func(w *writer) error) (float64, error) {
	start := time.Now().Add(warmUp)
	end := start.Add(duration)
	var done atomic.Int64
	err := together(writers, func(w *writer) error {
		for {
			if err := request(w); err != nil {
				return err
			}
			now := time.Now()
			if now.After(end) {
				return nil
			}
			if now.After(start) {
				done.Add(1)
			}
		}
	})
	if err == nil && done.Load() == 0 {
		err = errors.New("no request ended in the timed part")
	}
	return float64(done.Load()) / duration.Seconds(), err
}
