package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/synodsync/synod/internal/testcluster"
)

// overtime is how long after its faults a run is taken to hang. It is above the
// sum of the run's own bounds.
const overtime = 10 * time.Minute

// runCampaign runs each seed in a process of its own, so that a node's panic fails
// only that seed, and what a crashed node leaves in memory is freed.
func runCampaign(ctx context.Context, o options, args []string, out io.Writer) error {
	if o.mode == processes {
		if err := checkMachine(o.synod); err != nil {
			return err
		}
	}
	fmt.Fprintf(out, "%s, seeds %d to %d, %s of faults each; reports go to %s\n", o.mode, o.first, o.last, o.time, o.out)
	var mu sync.Mutex
	var passed, failed int
	var workers sync.WaitGroup
	turns := make(chan struct{}, o.parallel)
	for seed := o.first; seed <= o.last && ctx.Err() == nil; seed++ {
		turns <- struct{}{}
		workers.Go(func() {
			defer func() { <-turns }()
			said, ok := runWorker(ctx, o, args, seed)
			mu.Lock()
			defer mu.Unlock()
			switch {
			case ok:
				passed++
			case ctx.Err() != nil:
				return
			default:
				failed++
				said += fmt.Sprintf("  see %s\n  replay with: %s\n", o.folder(seed), o.replay(seed))
			}
			fmt.Fprint(out, said)
		})
	}
	workers.Wait()
	fmt.Fprintf(out, "%d passed, %d failed\n", passed, failed)
	switch {
	case ctx.Err() != nil:
		return errors.New("interrupted")
	case failed > 0:
		return errViolated
	}
	return nil
}

// runWorker returns what there is to say of a seed, and whether it passed.
func runWorker(ctx context.Context, o options, args []string, seed uint64) (said string, passed bool) {
	const maxShownBytes = 2000
	ctx, cancel := context.WithTimeout(ctx, o.time+overtime)
	defer cancel()
	self, err := os.Executable()
	if err == nil {
		err = errors.Join(os.RemoveAll(o.folder(seed)), os.MkdirAll(o.folder(seed), 0o755))
	}
	var output []byte
	if err == nil {
		cmd := exec.CommandContext(ctx, self, slices.Concat(args, []string{"-worker", "-seeds", strconv.FormatUint(seed, 10)})...)
		// The worker then frees its disks. Its nodes would end even if it were killed.
		cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 20*time.Second
		if o.mode == processes {
			sandbox(cmd)
		}
		output, err = cmd.CombinedOutput()
	}
	// Pebble may answer a failed disk with a panic. That is a proper end for the node,
	// but in one process it is the end of the run too, with no verdict.
	if bytes.HasPrefix(output, []byte("panic: "+testcluster.ErrDisk.Error())) {
		said, passed = runWorker(ctx, o, args, seed)
		return fmt.Sprintf("seed %d is run again: a node whose disk was failed took the process with it\n%s", seed, said), passed
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); err == nil || ok && exit.ExitCode() == statusViolated {
		return string(output), err == nil
	}
	err = errors.Join(err, os.WriteFile(filepath.Join(o.folder(seed), "output.txt"), output, 0o644))
	return fmt.Sprintf("seed %d BROKE OFF: %v\n%.*s\n", seed, err, maxShownBytes, output), false
}

func (o options) folder(seed uint64) string {
	return filepath.Join(o.out, fmt.Sprintf("%s-%d", o.mode, seed))
}

func (o options) replay(seed uint64) string {
	command := fmt.Sprintf("go run ./jepsen-lite -mode %s -seeds %d -time %s -rest %s", o.mode, seed, o.time, o.rest)
	if o.faults != "" {
		command += " -faults " + o.faults
	}
	return command
}
