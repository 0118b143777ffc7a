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
	node, err := startProcess(ctx, p.logFile(len(p.nodes)), binary, args)
	if err == nil {
		p.nodes = append(p.nodes, node)
	}
	return err
}

// launchSelf starts a peer, which this binary embeds.
func (p *processes) launchSelf(ctx context.Context, args ...string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return p.launch(ctx, self, args...)
}

// restart kills the nodes, and then starts them as they were started before.
func (p *processes) restart(ctx context.Context, nodes []int) error {
	p.kill(nodes...)
	for _, node := range nodes {
		old := p.nodes[node].cmd
		started, err := startProcess(ctx, p.logFile(node), old.Path, old.Args[1:])
		if err != nil {
			return err
		}
		p.nodes[node] = started
	}
	return nil
}

func startProcess(ctx context.Context, logFile, binary string, args []string) (*process, error) {
	output, err := os.OpenFile(logFile, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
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
	return node, <-started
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

// kill sends SIGKILL, and returns once the nodes are gone.
func (p *processes) kill(nodes ...int) {
	for _, node := range nodes {
		_ = p.nodes[node].cmd.Process.Kill() // It may have ended already.
	}
	for _, node := range nodes {
		<-p.nodes[node].exited
	}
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
