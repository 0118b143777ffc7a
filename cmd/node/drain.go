package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/synodsync/synod/protocol"
)

const drainPollInterval = 250 * time.Millisecond

type drainCommand struct {
	Name     string      `arg:"" help:"The node to drain."`
	IfExists bool        `help:"Succeed if the cluster has no such node."`
	Remote   remoteFlags `embed:""`
}

func (c *drainCommand) Run(ctx context.Context, streams *console) error {
	node, err := c.Remote.open()
	if err != nil {
		return err
	}
	defer node.close()
	_, err = node.call(ctx, http.MethodPost, "/v1/cluster/nodes/"+url.PathEscape(c.Name)+"/drain", replyTimeout, new(protocol.Node))
	if problem, ok := errors.AsType[*protocol.Problem](err); err != nil && (!ok || problem.Code != protocol.CodeNotFound || !c.IfExists) {
		return err
	}
	for shown := -1; ; {
		cluster, _, err := node.cluster(ctx)
		if err != nil {
			return fmt.Errorf("%w; the drain goes on, and `synod status` shows it", err)
		}
		if !slices.ContainsFunc(cluster.Nodes, func(n protocol.Node) bool { return n.Name == c.Name }) {
			fmt.Fprintf(streams.out, "%s is out of the cluster, and can be stopped.\n", printable(c.Name))
			return nil
		}
		if held := replicasOn(cluster, c.Name); held != shown {
			shown = held
			fmt.Fprintf(streams.out, "Draining %s. Replicas left: %d.\n", printable(c.Name), held)
		}
		select {
		case <-time.After(drainPollInterval):
		case <-ctx.Done():
		}
	}
}

func replicasOn(cluster protocol.Cluster, name string) (held int) {
	for _, shard := range cluster.Shards {
		if slices.Contains(shard.Voters, name) || slices.Contains(shard.Learners, name) {
			held++
		}
	}
	return held
}
