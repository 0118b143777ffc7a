package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"os/signal"
	"syscall"

	"github.com/synodsync/synod/internal/app"
)

const maxDevNodes = 32

type devCommand struct {
	Dir   string `default:".synod" help:"The folder for the secret, the token and the nodes' data. It is kept across runs."`
	Port  int    `default:"7400" help:"The first node's HTTP port. The others count up from it."`
	Nodes int    `default:"3" help:"How many nodes to run."`
	App   string `placeholder:"DIR" help:"An app's folder. It is deployed at the start, and again whenever a file is saved."`

	JWTSecretFile string `name:"jwt-secret-file" placeholder:"F" help:"File with the secret of your backend's HS256 tokens."`
}

func (c *devCommand) Validate() error {
	if c.Nodes < 1 || c.Nodes > maxDevNodes {
		return fmt.Errorf("--nodes must be from 1 to %d", maxDevNodes)
	}
	if highest := math.MaxUint16 - c.Nodes + 1; c.Port < 1 || c.Port > highest {
		return fmt.Errorf("--port must be from 1 to %d", highest)
	}
	return nil
}

func (c *devCommand) Run(ctx context.Context, streams *console) error {
	executable, err := os.Executable()
	if err != nil {
		return fmt.Errorf("find this program, to start nodes from it: %w", err)
	}
	// A terminal that closes tells only dev, since each node has its own process group.
	if !signal.Ignored(syscall.SIGHUP) {
		var stop context.CancelFunc
		ctx, stop = signal.NotifyContext(ctx, syscall.SIGHUP)
		defer stop()
	}
	return c.runWith(ctx, streams, executable)
}

// runWith checks all that it can before it writes to the folder, so that a
// refused run leaves it as it was.
func (c *devCommand) runWith(ctx context.Context, streams *console, executable string) error {
	var compiled *app.App
	if c.App != "" {
		var err error
		if compiled, err = loadApp(c.App); err != nil {
			return err
		}
	}
	folder, err := lockDevFolder(c.Dir)
	if err != nil {
		return err
	}
	defer folder.unlock()
	if err := folder.checkNodeCount(c.Nodes); err != nil {
		return err
	}
	nodes, err := planDevNodes(ctx, c.Nodes, c.Port)
	if err != nil {
		return err
	}
	if err := folder.prepare(c.Nodes); err != nil {
		return err
	}
	cluster := newDevCluster(executable, folder, nodes, streams)
	if c.JWTSecretFile != "" {
		cluster.serveFlags = []string{"--jwt-secret-file", c.JWTSecretFile}
	}
	return cluster.run(ctx, c.App, compiled)
}
