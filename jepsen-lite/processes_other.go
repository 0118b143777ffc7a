//go:build !linux

package main

import (
	"errors"
	"os/exec"

	"github.com/synodsync/synod/jepsen-lite/trial"
)

var errNotLinux = errors.New("real processes need Linux, for its network namespaces; -mode in-process runs anywhere")

func checkMachine(string) error { return errNotLinux }

func sandbox(*exec.Cmd) {}

func newProcesses(trial.Layout, string) (closableCluster, error) { return nil, errNotLinux }
