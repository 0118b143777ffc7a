package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
)

func nodeName(node int) string { return "n" + strconv.Itoa(node+1) }

// processes owns the node processes of one cluster, and a folder for them.
type processes struct {
	dir string
	// count is how many nodes the cluster is to have.
	count int
	nodes []*process
}

type process struct {
	cmd    *exec.Cmd
	exited chan struct{}
}

func (p *processes) dataDir(node int) string { return filepath.Join(p.dir, nodeName(node)) }

func (p *processes) logFile(node int) string { return p.dataDir(node) + ".log" }

// launch starts the next node, which is killed when ctx ends at the latest.
func (p *processes) launch(ctx context.Context, binary string, args ...string) error {
	output, err := os.Create(p.logFile(len(p.nodes)))
	if err != nil {
		return err
	}
	defer func() { _ = output.Close() }()

	node := &process{cmd: exec.CommandContext(ctx, binary, args...), exited: make(chan struct{})}
	node.cmd.Stdout, node.cmd.Stderr = output, output
	node.cmd.SysProcAttr = dieWithParent()
	started := make(chan error)
	go func() {
		// To the kernel the parent is this thread, so it must outlive the node.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(node.exited)
		err := node.cmd.Start()
		started <- err
		if err == nil {
			_ = node.cmd.Wait() // ProcessState keeps the outcome.
		}
	}()
	if err := <-started; err != nil {
		return err
	}
	p.nodes = append(p.nodes, node)
	return nil
}

// await returns once probe has succeeded for every node.
func (p *processes) await(ctx context.Context, probe func(ctx context.Context, node int) error) error {
	for node := range p.nodes {
		err := poll(ctx, func(ctx context.Context) error { return probe(ctx, node) }, p.checkRunning)
		if err != nil {
			return fmt.Errorf("wait for %s: %w", nodeName(node), err)
		}
	}
	return nil
}

func (p *processes) checkRunning() error {
	for i, node := range p.nodes {
		select {
		case <-node.exited:
			return fmt.Errorf("%s ended: %s", nodeName(i), node.cmd.ProcessState)
		default:
		}
	}
	return nil
}

// kill sends SIGKILL, and returns once the node is gone.
func (p *processes) kill(node int) {
	_ = p.nodes[node].cmd.Process.Kill() // It may have ended already.
	<-p.nodes[node].exited
}

func (p *processes) killAll() {
	for node := range p.nodes {
		p.kill(node)
	}
}

// logTails returns each node's last lines, which are about to be removed.
func (p *processes) logTails() string {
	const tailLines = 10
	var tails strings.Builder
	for node := range p.nodes {
		text, err := os.ReadFile(p.logFile(node))
		if err != nil || len(text) == 0 {
			continue
		}
		lines := strings.Split(strings.TrimSpace(string(text)), "\n")
		for _, line := range lines[max(0, len(lines)-tailLines):] {
			fmt.Fprintf(&tails, "\n%s: %.300s", nodeName(node), line)
		}
	}
	return tails.String()
}
