package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/synodsync/synod/client"
	"github.com/synodsync/synod/internal/wait"
	"github.com/synodsync/synod/protocol"
)

const drainPollInterval = 250 * time.Millisecond

type drainCommand struct {
	Names    []string    `arg:"" name:"name" help:"The nodes to drain."`
	IfExists bool        `help:"Succeed if the cluster has no such node."`
	Remote   remoteFlags `embed:""`
}

func (c *drainCommand) Run(ctx context.Context, streams *console) error {
	node, err := c.Remote.open()
	if err != nil {
		return err
	}
	defer node.close()
	// All are marked first, so that nothing moves to a node that is to leave next.
	for _, name := range c.Names {
		_, err = node.call(ctx, http.MethodPost, "/v1/cluster/nodes/"+url.PathEscape(name)+"/drain", replyTimeout, new(protocol.Node))
		if err != nil && (client.Code(err) != protocol.CodeNotFound || !c.IfExists) {
			return err
		}
	}
	for _, name := range c.Names {
		if err := awaitDrained(ctx, node, name, streams.out); err != nil {
			return err
		}
	}
	return nil
}

func awaitDrained(ctx context.Context, node *remote, name string, out io.Writer) error {
	for shown := -1; ; {
		cluster, _, err := node.cluster(ctx)
		if err != nil {
			return fmt.Errorf("%w; the drain goes on, and `synod status` shows it", err)
		}
		if !slices.ContainsFunc(cluster.Nodes, func(n protocol.Node) bool { return n.Name == name }) {
			fmt.Fprintf(out, "%s is out of the cluster, and can be stopped.\n", printable(name))
			return nil
		}
		if _, held := countShards(cluster.Shards, name); held != shown {
			shown = held
			fmt.Fprintf(out, "Draining %s. Replicas left: %d.\n", printable(name), held)
		}
		wait.For(ctx, drainPollInterval)
	}
}
