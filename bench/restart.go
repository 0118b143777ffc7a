package main

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"
)

// noteRestarts restarts one node, and then all. Each time follows a burst of
// writes, so the nodes die with a log to replay.
func noteRestarts(ctx context.Context, t *trial, writers []*writer) error {
	for _, restart := range []struct {
		name  string
		nodes []int
	}{{"restart of one node", []int{0}}, {"restart of all nodes", []int{0, 1, 2}}} {
		if _, err := t.drive(writers, 1, writing(ctx, 1)); err != nil {
			return err
		}
		took, err := timeRestart(ctx, t, writers, restart.nodes)
		if err != nil {
			return err
		}
		t.note(restart.name, took.Seconds(), "s")
	}
	return nil
}

// timeRestart runs from SIGKILL until every client of those nodes has had a
// linearizable read and a write answered. Their spaces cover the shards.
func timeRestart(ctx context.Context, t *trial, writers []*writer, nodes []int) (time.Duration, error) {
	cutOff := slices.DeleteFunc(slices.Clone(writers), func(w *writer) bool { return !slices.Contains(nodes, t.inTurn(w.id)) })
	for _, w := range cutOff {
		w.client.close() // It dials again by itself.
	}
	start := time.Now()
	if err := t.procs.restart(ctx, nodes); err != nil {
		return 0, err
	}
	// One client waits for each port, as hundreds that dial would slow the start.
	if err := t.procs.await(ctx, func(ctx context.Context, node int) error {
		return t.synod().get(ctx, node, "/healthz", "", nil)
	}); err != nil {
		return 0, err
	}
	err := together(cutOff, func(w *writer) error {
		// A wrong answer is a failure, where no answer only means not yet.
		var wrong error
		err := poll(ctx, func(ctx context.Context) error {
			got, err := w.client.read(ctx, w.space, w.entity(w.acknowledged))
			if err == nil {
				wrong = w.checkValue(w.acknowledged, got)
			} else if statusOf(err) == http.StatusNotFound {
				wrong, err = err, nil
			}
			return err
		}, t.procs.checkRunning)
		if err := errors.Join(err, wrong); err != nil {
			return err
		}
		return poll(ctx, func(ctx context.Context) error { return w.write(ctx, 1) }, t.procs.checkRunning)
	})
	return time.Since(start), err
}
