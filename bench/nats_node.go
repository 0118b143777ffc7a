package main

import (
	"errors"
	"fmt"

	"github.com/nats-io/nats-server/v2/server"
)

// natsNodeCommand, as the first argument, makes this binary one NATS server.
const natsNodeCommand = "nats-node"

func serveNATS(args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("usage: %s CONFIG-FILE", natsNodeCommand)
	}
	options, err := server.ProcessConfigFile(args[0])
	if err != nil {
		return err
	}
	if !options.SyncAlways {
		return errors.New("NATS would not sync every write")
	}
	node, err := server.NewServer(options)
	if err != nil {
		return fmt.Errorf("start NATS: %w", err)
	}
	node.ConfigureLogger()
	node.Start()
	node.WaitForShutdown()
	return errors.New("NATS stopped")
}
