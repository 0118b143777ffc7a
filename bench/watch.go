package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"
)

// watcher is a client that can follow a space. It makes no other call afterwards.
type watcher interface {
	// watch returns once later writes are sure to be delivered. next waits for
	// some, which are valid until it is called again.
	watch(ctx context.Context, space string) (next func() ([]record, error), err error)
}

func (t *trial) watch(ctx context.Context, node int, space string) (func() ([]record, error), error) {
	c, err := t.connect(ctx, node)
	if err != nil {
		return nil, err
	}
	return c.(watcher).watch(ctx, space)
}

// deliver writes one record, and returns the time from the reply until next has it.
func deliver(ctx context.Context, w *writer, next func() ([]record, error)) (time.Duration, error) {
	var replied time.Time
	written := make(chan error, 1)
	go func() {
		err := w.write(ctx, 1)
		replied = time.Now()
		written <- err
	}()
	got, watchErr := next()
	arrived := time.Now()
	switch err := <-written; {
	case err != nil:
		return 0, err
	case watchErr != nil:
		return 0, watchErr
	case len(got) != 1 || got[0].entity != w.entity(w.acknowledged) || !bytes.Equal(got[0].value, w.appendValue(nil, w.acknowledged)):
		return 0, fmt.Errorf("a watcher got %d other records for %s", len(got), w.entity(w.acknowledged))
	}
	return arrived.Sub(replied), nil
}

func watchDelay() workload {
	return workload{
		name: "delay", title: "From a writer's reply to a watcher on a follower, median", unit: "ms",
		lowerIsBetter: true, only: []string{subject}, run: measureDelay,
	}
}

// measureDelay writes on the leader, whose reply comes soonest. Each write waits
// for the last to be delivered, so no later entry brings the news of a commit.
func measureDelay(ctx context.Context, t *trial) (float64, error) {
	space := sharedSpace(0)
	leader, err := t.cluster.leader(ctx, space)
	if err != nil {
		return 0, fmt.Errorf("find the leader: %w", err)
	}
	c, err := t.connect(ctx, leader)
	if err != nil {
		return 0, err
	}
	next, err := t.watch(ctx, (leader+1)%usualNodes, space)
	if err != nil {
		return 0, err
	}
	w, start := newWriter(0, space, c), time.Now().Add(warmUp)
	var delays []float64
	for len(delays) == 0 || time.Since(start) < t.duration {
		delay, err := deliver(ctx, w, next)
		if err != nil {
			return 0, err
		}
		if time.Now().After(start) {
			delays = append(delays, milliseconds(delay))
		}
	}
	if now, err := t.cluster.leader(ctx, space); err != nil || now != leader {
		return 0, errors.Join(fmt.Errorf("%s may have lost the lead", nodeName(leader)), err)
	}
	return summarize(delays).median, readBack(ctx, []*writer{w})
}

func fanOut() workload {
	return workload{name: "watchers", title: "One space, 1,000 watchers", unit: "deliveries/s", run: measureFanOut}
}

// measureFanOut times a fixed number of writes, from the first until every watcher
// has the last. Writing for a fixed time would leave a backlog of any length.
func measureFanOut(ctx context.Context, t *trial) (float64, error) {
	const watchers, clients, writesEach = 1000, 4, 50
	writers, err := t.writers(ctx, clients, sharedSpace)
	if err != nil {
		return 0, err
	}
	want := map[string]numberedValue{}
	for _, w := range writers {
		for sequence := 1; sequence <= writesEach; sequence++ {
			want[w.entity(sequence)] = numberedValue{w.id, sequence, w.appendValue(nil, sequence)}
		}
	}
	finished := make(chan error, watchers)
	for i := range watchers {
		next, err := t.watch(ctx, i%usualNodes, writers[0].space)
		if err != nil {
			return 0, err
		}
		go func() { finished <- receiveAll(next, want, clients) }()
	}
	start := time.Now()
	err = together(writers, func(w *writer) (err error) {
		for err == nil && w.acknowledged < writesEach {
			err = w.write(ctx, 1)
		}
		return err
	})
	for i := 0; i < watchers && err == nil; i++ {
		err = <-finished
	}
	if err != nil {
		return 0, err
	}
	return watchers * float64(len(want)) / time.Since(start).Seconds(), readBack(ctx, writers)
}

type numberedValue struct {
	writer, sequence int
	value            []byte
}

// receiveAll fails unless each record comes once, unaltered, in its writer's order.
func receiveAll(next func() ([]record, error), want map[string]numberedValue, writers int) error {
	last := make([]int, writers)
	for count := 0; count < len(want); {
		got, err := next()
		if err != nil {
			return fmt.Errorf("a watcher, after %d records: %w", count, err)
		}
		for _, r := range got {
			expected := want[r.entity]
			if last[expected.writer]++; expected.sequence != last[expected.writer] || !bytes.Equal(r.value, expected.value) {
				return fmt.Errorf("record %s came altered or out of turn", r.entity)
			}
		}
		count += len(got)
	}
	return nil
}
