package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"
)

const (
	overloadFactor = 5
	// overloadPush is the mutations in a request. With one, the load alone would
	// need the cores to offer overloadFactor times what the nodes take.
	overloadPush = 100
	// overloadClients is far more requests than the nodes let wait.
	overloadClients = 8192
	capacityClients = 64
)

func overload(length time.Duration) workload {
	return workload{
		name: "overload", title: "Writes accepted at five times the capacity", unit: "writes/s",
		only: []string{subject}, shape: shape{randomIDs: true}, extraTime: 2 * length,
		run: func(ctx context.Context, t *trial) (float64, error) { return measureOverload(ctx, t, length) },
	}
}

// measureOverload proves that refused pushes were not applied in two ways. One
// that is sent again must not be a replay, and one that is not must be absent
// from the read-back.
func measureOverload(ctx context.Context, t *trial, length time.Duration) (float64, error) {
	writers, err := t.writers(ctx, overloadClients, func(writer int) string { return ownSpace(writer % manyClients) })
	if err != nil {
		return 0, err
	}
	request := writing(ctx, overloadPush)
	capacity, err := t.drive(writers[:capacityClients], overloadPush, request)
	if err != nil {
		return 0, err
	}
	attempts := offer(ctx, writers, overloadFactor*capacity.rate()/overloadPush, length, request)
	accepted, figures, err := judgeOverload(attempts, length, capacity.rate())
	if err != nil {
		return 0, err
	}
	t.figures = append(t.figures, figures...)
	if err := t.notePeakMemory("peak memory of a node"); err != nil {
		return 0, err
	}
	// These help most when the cluster does not recover, and the run fails.
	t.progress.Printf("not yet read back: %s", describe(t.figures))
	if err := settle(ctx, writers, request); err != nil {
		return 0, err
	}
	return accepted, readBack(ctx, writers)
}

// settle repeats the pushes whose outcome is unknown, as their clients would.
func settle(ctx context.Context, writers []*writer, request func(w *writer) error) error {
	inDoubt := slices.DeleteFunc(slices.Clone(writers), func(w *writer) bool { return !w.inDoubt })
	for some := range slices.Chunk(inDoubt, capacityClients) {
		err := together(some, func(w *writer) error {
			return poll(ctx, func(context.Context) error { return request(w) }, nil)
		})
		if err != nil {
			return fmt.Errorf("repeat a push of unknown outcome: %w", err)
		}
	}
	return nil
}

// judgeOverload takes the accepted rate from the second half of the time, when the
// queues have filled, and all else from every attempt.
func judgeOverload(attempts []attempt, length time.Duration, capacity float64) (accepted float64, figures []figure, err error) {
	latencies := map[int][]float64{}
	for _, a := range attempts {
		status := statusOf(a.err)
		if status == noStatus && !errors.As(a.err, new(noReplyError)) {
			return 0, nil, a.err
		}
		latencies[status] = append(latencies[status], milliseconds(a.ended-a.due))
		if status == http.StatusOK && a.ended > length/2 && a.ended <= length {
			accepted += overloadPush / (length / 2).Seconds()
		}
	}
	offered := float64(len(attempts)*overloadPush) / length.Seconds()
	share := func(count int) float64 { return 100 * float64(count) / float64(len(attempts)) }
	refused := len(latencies[http.StatusTooManyRequests])
	figures = []figure{
		{"capacity", "writes/s", capacity},
		{"offered", "writes/s", offered},
		{"offered load", "times the capacity", offered / capacity},
		{"accepted rate", "% of the capacity", 100 * accepted / capacity},
		{"refused with 429", "% of requests", share(refused)},
		{"neither 200 nor 429", "% of requests", share(len(attempts) - refused - len(latencies[http.StatusOK]))},
	}
	for _, status := range slices.Sorted(maps.Keys(latencies)) {
		name, times := fmt.Sprintf("status %d", status), latencies[status]
		if status == noStatus {
			name = "no reply"
		}
		figures = append(figures,
			figure{name, "requests", float64(len(times))},
			figure{name + ", median latency", "ms", summarize(times).median},
			figure{name + ", 99th percentile", "ms", percentile(times, 99)})
	}
	return accepted, figures, nil
}
