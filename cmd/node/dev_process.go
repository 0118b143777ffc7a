package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	// stopGrace is how long a node may take to stop before it is killed.
	stopGrace    = 15 * time.Second
	maxLineBytes = 64 << 10
)

// nodeProcess is one run of a node.
type nodeProcess struct {
	pid int
	// done is closed when the process has ended and its output has been shown.
	done chan struct{}
	// cause says why it ended, in its own words if it left any. It is set
	// before done is closed.
	cause string
}

// startNodeProcess runs command until ctx ends, and copies its lines to output
// with name before each.
func startNodeProcess(ctx context.Context, name string, command []string, output io.Writer) (*nodeProcess, error) {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env = slices.DeleteFunc(os.Environ(), isSynodVariable)
	cmd.SysProcAttr = childAttributes()
	cmd.WaitDelay = stopGrace
	cmd.Cancel = func() error {
		if cmd.Process.Signal(syscall.SIGTERM) != nil {
			return cmd.Process.Kill() // Windows has nothing gentler.
		}
		return nil
	}
	lines, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	cmd.Stderr = cmd.Stdout

	p := &nodeProcess{done: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Linux kills the child when the thread that started it ends, so this
		// goroutine keeps that thread for as long as the child lives.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		if err := cmd.Start(); err != nil {
			started <- err
			return
		}
		p.pid = cmd.Process.Pid
		started <- nil
		p.cause = relayLines(name, lines, output)
		_ = cmd.Wait() // ProcessState says the same, and covers a clean exit too.
		if p.cause == "" {
			p.cause = cmd.ProcessState.String()
		}
		close(p.done)
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

// isSynodVariable picks the variables that nodes must not inherit. They were
// set for dev or for some other cluster, and would pass for a node's flags.
func isSynodVariable(entry string) bool {
	return strings.HasPrefix(strings.ToUpper(entry), "SYNOD_")
}

// relayLines returns the last error message among the lines, if there was one.
func relayLines(name string, from io.Reader, to io.Writer) (message string) {
	reader := bufio.NewReaderSize(from, maxLineBytes)
	for {
		line, _, err := reader.ReadLine()
		if err != nil {
			return message
		}
		text := printable(strings.ReplaceAll(string(line), "\t", "    "))
		fmt.Fprintf(to, "%s | %s\n", name, text)
		if rest, ok := strings.CutPrefix(text, errorPrefix); ok {
			message = rest
		}
	}
}
