package main

import (
	"context"
	"fmt"
	"log"
	"time"
)

// trial is a fresh cluster in the hands of one workload.
type trial struct {
	cluster  cluster
	procs    *processes
	duration time.Duration
	progress *log.Logger
	clients  []client
}

// connect opens a client that lasts until the trial ends.
func (t *trial) connect(ctx context.Context, node int) (client, error) {
	c, err := t.cluster.connect(ctx, node)
	if err != nil {
		return nil, fmt.Errorf("connect to %s: %w", nodeName(node), err)
	}
	t.clients = append(t.clients, c)
	return c, nil
}

// writers connects count writers, spread evenly over the nodes.
func (t *trial) writers(ctx context.Context, count int, spaceOf func(writer int) string) ([]*writer, error) {
	writers := make([]*writer, count)
	for id := range writers {
		c, err := t.connect(ctx, id%nodeCount)
		if err != nil {
			return nil, err
		}
		writers[id] = newWriter(id, spaceOf(id), c)
	}
	return writers, nil
}

func (t *trial) disconnect() {
	for _, c := range t.clients {
		c.close()
	}
}
