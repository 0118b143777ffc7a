package main

import (
	"context"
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

// rate times closed-loop load for the trial's duration, and notes what it costs.
func (t *trial) rate(writers []*writer, perRequest int, request func(w *writer) error) (float64, error) {
	timed, err := t.drive(writers, perRequest, request)
	if err != nil {
		return 0, err
	}
	t.figures = append(t.figures, timed.costs()...)
	return timed.rate(), nil
}

func (t *trial) drive(writers []*writer, perRequest int, request func(w *writer) error) (period, error) {
	periods, err := t.driveFor(t.duration, 1, writers, perRequest, request)
	if err != nil {
		return period{}, err
	}
	return periods[0], nil
}

// driveFor has every writer make one request after another, through the warm-up
// and then count periods. Requests under way at the end are awaited, so that no
// outcome is unknown, but not counted.
func (t *trial) driveFor(each time.Duration, count int, writers []*writer, perRequest int, request func(w *writer) error) ([]period, error) {
	var operations atomic.Int64
	var stopped atomic.Bool
	running, stop := context.WithCancel(context.Background())
	defer stop()
	finished := make(chan error, 1)
	go func() {
		finished <- together(writers, func(w *writer) error {
			for !stopped.Load() {
				if err := request(w); err != nil {
					stop()
					return err
				}
				operations.Add(int64(perRequest))
			}
			return nil
		})
	}()
	pause(running, warmUp)
	periods := make([]period, count)
	for i := range periods {
		periods[i] = t.observe(running, each, &operations)
	}
	stopped.Store(true)
	if err := <-finished; err != nil {
		return nil, err
	}
	if slices.ContainsFunc(periods, func(p period) bool { return p.operations == 0 }) {
		return nil, errors.New("no request ended in a timed part")
	}
	return periods, nil
}

// observe lets a period pass, in which others add to operations.
func (t *trial) observe(ctx context.Context, length time.Duration, operations *atomic.Int64) period {
	start, startErr := t.procs.usage()
	before := operations.Load()
	pause(ctx, length)
	end, endErr := t.procs.usage()
	return period{start, end, float64(operations.Load() - before), errors.Join(startErr, endErr)}
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-time.After(length):
	case <-ctx.Done():
	}
}
