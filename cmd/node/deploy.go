package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/synodsync/synod/internal/app"
	"github.com/synodsync/synod/internal/units"
	"github.com/synodsync/synod/protocol"
)

// deployPatience is how long a deploy waits for shards that have no leader.
const deployPatience = time.Minute

type deployCommand struct {
	Dir    string         `arg:"" help:"The app's folder, with app.yaml in it."`
	Check  bool           `help:"Only check the app. This needs no cluster."`
	Wait   units.Duration `placeholder:"D" help:"How long to wait for the node to be ready, as after starting a cluster."`
	Remote remoteFlags    `embed:""`
}

func (c *deployCommand) Run(ctx context.Context, streams *console) error {
	compiled, err := loadApp(c.Dir)
	if err != nil {
		return err
	}
	if c.Check {
		fmt.Fprintf(streams.out, "The app in %s is valid.\n", c.Dir)
		return nil
	}
	node, err := c.Remote.open()
	if err != nil {
		return err
	}
	defer node.close()
	if err := node.awaitReady(ctx, time.Duration(c.Wait)); err != nil {
		return err
	}
	return deploy(ctx, node, compiled, streams.out)
}

// deploy returns once every shard runs the app. Sending it again changes nothing.
func deploy(ctx context.Context, node *remote, compiled *app.App, out io.Writer) error {
	for deadline := time.Now().Add(deployPatience); ; {
		var deployed protocol.App
		_, err := node.send(ctx, http.MethodPut, "/v1/app", protocol.App{Files: compiled.Files()}, replyTimeout, &deployed)
		if err == nil {
			fmt.Fprintf(out, "Every shard runs version %d of the app.\n", deployed.Version)
			return nil
		}
		problem, ok := errors.AsType[*protocol.Problem](err)
		if !ok || problem.Code != protocol.CodeOutcomeUnknown || time.Now().After(deadline) {
			return err
		}
		fmt.Fprintf(out, "Still deploying: %s.\n", problem.Detail)
	}
}
