package main

import (
	"context"
	"net"
)

// stalledWrites has readers open a stream of the space, and then read nothing.
func stalledWrites(name, title string, readers int) workload {
	// The backlog is more than the sockets hold, so the nodes block from the start.
	const clients, backlogEach = 64, 400
	run := func(ctx context.Context, t *trial) (float64, error) {
		writers, err := t.writers(ctx, clients, sharedSpace)
		if err != nil {
			return 0, err
		}
		if err := preload(ctx, writers, backlogEach); err != nil {
			return 0, err
		}
		for i := range readers {
			if err := stall(ctx, t, i%usualNodes, writers[0].space); err != nil {
				return 0, err
			}
		}
		rate, err := t.rate(writers, 1, writing(ctx, 1))
		if err != nil {
			return 0, err
		}
		return rate, readBack(ctx, writers)
	}
	return workload{name: name, title: title, unit: "writes/s", only: []string{subject}, run: run}
}

func stall(ctx context.Context, t *trial, node int, space string) error {
	c, err := t.connect(ctx, node)
	if err != nil {
		return err
	}
	reader := c.(*synodClient)
	if err := reader.conn.conn.(*net.TCPConn).SetReadBuffer(4 << 10); err != nil {
		return err
	}
	_, err = reader.watch(ctx, space)
	return err
}
