package main

import (
	"fmt"
	"os/exec"

	"github.com/synodsync/synod/jepsen-lite/netns"
	"github.com/synodsync/synod/jepsen-lite/trial"
)

func checkMachine(binary string) error {
	if _, err := exec.LookPath(binary); err != nil {
		return fmt.Errorf("there is no synod to run: `make build` makes one, and -synod names another: %w", err)
	}
	return netns.Check()
}

func sandbox(cmd *exec.Cmd) { netns.Sandbox(cmd) }

func newProcesses(layout trial.Layout, binary string) (closableCluster, error) {
	return netns.New(layout, binary)
}
