package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

type synodShard struct {
	ID     int      `json:"id"`
	Leader string   `json:"leader"`
	Voters []string `json:"voters"`
	Moving bool     `json:"moving"`
}

// checkSettled fails until the leads are spread evenly. The handovers that follow
// a founding would otherwise count as leader changes under load.
func (c *synodCluster) checkSettled(ctx context.Context, node int) error {
	var status struct {
		Shards []synodShard `json:"shards"`
	}
	if err := c.get(ctx, node, "/v1/cluster", c.tokens.admin, &status); err != nil {
		return err
	}
	leads := make([]int, len(c.names))
	for _, shard := range status.Shards {
		leader := slices.Index(c.names, shard.Leader)
		if leader < 0 || shard.Moving {
			return fmt.Errorf("shard %d has no leader, or is moving", shard.ID)
		}
		leads[leader]++
	}
	if slices.Max(leads)-slices.Min(leads) > 1 {
		return fmt.Errorf("the nodes lead %v shards", leads)
	}
	return nil
}

func (c *synodCluster) leader(ctx context.Context, space string) (int, error) {
	shard, err := c.shardOf(ctx, space)
	return slices.Index(c.names, shard.Leader), err
}

// shardOf waits until the space's shard has a leader.
func (c *synodCluster) shardOf(ctx context.Context, space string) (shard synodShard, err error) {
	err = poll(ctx, func(ctx context.Context) error {
		if err := c.get(ctx, 0, "/v1/cluster/spaces/"+space, c.tokens.admin, &shard); err != nil {
			return err
		}
		if !slices.Contains(c.names, shard.Leader) {
			return fmt.Errorf("the leader of %s is %q", space, shard.Leader)
		}
		return nil
	}, nil)
	return shard, err
}

// elections counts the terms in which a node has led a group, handovers included.
func (c *synodCluster) elections(ctx context.Context) (float64, error) {
	const name = "synod_elections_won_total"
	metrics, err := c.metrics(ctx)
	if err == nil && metrics[name] == 0 {
		err = fmt.Errorf("the nodes do not report %s", name)
	}
	return metrics[name], err
}

// metrics sums each metric over the nodes.
func (c *synodCluster) metrics(ctx context.Context) (map[string]float64, error) {
	sums := map[string]float64{}
	for _, address := range c.addresses {
		conn := httpConn{address: address}
		err := conn.call(ctx, http.MethodGet, "/metrics", "", nil, nil)
		if conn.close(); err != nil {
			return nil, err
		}
		for line := range strings.Lines(string(conn.reply.Body())) {
			name, text, _ := strings.Cut(strings.TrimSpace(line), " ")
			if value, err := strconv.ParseFloat(text, 64); err == nil {
				sums[name] += value
			}
		}
	}
	return sums, nil
}
