package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"
)

func roles(nodes int) workload {
	size := strconv.Itoa(nodes)
	return workload{
		name: "roles-" + size, title: "Processor time of all " + size + " nodes, with load spread over them", unit: "µs a mutation",
		lowerIsBetter: true, only: []string{subject}, nodes: nodes, shape: shape{randomIDs: true},
		extraTime: time.Minute, run: measureRoles,
	}
}

// cast says which node has which role for one space.
type cast struct {
	leader    int
	followers []int
	// forwarder holds no replica if some node holds none, and is otherwise a follower.
	forwarder int
}

func castOf(shard synodShard, names []string) cast {
	c := cast{leader: slices.Index(names, shard.Leader), forwarder: -1}
	for node, name := range names {
		switch {
		case !slices.Contains(shard.Voters, name):
			c.forwarder = node
		case node != c.leader:
			c.followers = append(c.followers, node)
		}
	}
	if c.forwarder < 0 {
		c.forwarder = c.followers[0]
	}
	return c
}

// measureRoles loads one space through its leader, then through one other node,
// and then many spaces through all nodes.
func measureRoles(ctx context.Context, t *trial) (float64, error) {
	shard, err := t.synod().shardOf(ctx, sharedSpace(0))
	if err != nil {
		return 0, err
	}
	c := castOf(shard, t.synod().names)
	var all []*writer
	var costs [][]float64
	for _, phase := range []struct {
		spaceOf func(writer int) string
		nodeOf  func(writer int) int
	}{
		{sharedSpace, func(int) int { return c.leader }},
		{sharedSpace, func(int) int { return c.forwarder }},
		{ownSpace, t.inTurn},
	} {
		writers, err := t.writersOn(ctx, manyClients, phase.spaceOf, phase.nodeOf)
		if err != nil {
			return 0, err
		}
		timed, err := t.drive(writers, 1, writing(ctx, 1))
		if err := errors.Join(err, timed.usageErr); err != nil {
			return 0, err
		}
		all, costs = append(all, writers...), append(costs, timed.nodeMicros())
	}
	if now, err := t.synod().shardOf(ctx, sharedSpace(0)); err != nil || now.Leader != shard.Leader {
		return 0, errors.Join(fmt.Errorf("%s may have lost the lead", shard.Leader), err)
	}
	t.figures = append(t.figures, c.figures(costs[0], costs[1], costs[2])...)
	return sum(costs[2]), readBack(ctx, all)
}

// figures takes each node's microseconds a mutation, in each phase.
func (c cast) figures(direct, forwarded, spread []float64) []figure {
	var following float64
	for _, node := range c.followers {
		following += direct[node] / float64(len(c.followers))
	}
	busiest := slices.Max(spread)
	return []figure{
		{"leader, serving the clients", microsEach, direct[c.leader]},
		{"leader, behind a forwarder", microsEach, forwarded[c.leader]},
		{"follower", microsEach, following},
		{"forwarder", microsEach, forwarded[c.forwarder] - direct[c.forwarder]},
		{"busiest node, with load spread", microsEach, busiest},
		{"estimate with a core for each node", "writes/s", 1e6 / busiest},
	}
}
