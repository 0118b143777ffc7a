//go:build unix

package process

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/synodsync/synod/internal/testcluster"
)

// Node is one machine of a cluster. Its data and its log outlast its processes.
type Node struct {
	Index              int
	Name, DataDir      string
	HTTP, Peer, Gossip string
	Log                testcluster.Log

	cluster *Cluster
	ports   *Ports

	mu     sync.Mutex
	latest *child // nil until it is first started
}

// child is a process. err is set before ended is closed.
type child struct {
	process *os.Process
	ended   chan struct{}
	err     error
}

// URL is where the node's API is.
func (n *Node) URL() string {
	if n.cluster.options.Trust != nil {
		return "https://" + n.HTTP
	}
	return "http://" + n.HTTP
}

// Start starts the node, unless it is running. Flags given here count for this
// run only, and replace the usual ones. It does not wait for the node to be ready.
func (n *Node) Start(flags ...string) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.latest.running() {
		return nil
	}
	cmd := Command(context.Background(), append(n.CommandLine(), flags...)...)
	cmd.Stdout, cmd.Stderr = &n.Log, &n.Log
	n.Log.Note("starting")
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("start %s: %w", n.Name, err)
	}
	c := &child{process: cmd.Process, ended: make(chan struct{})}
	n.latest = c
	go func() {
		c.err = cmd.Wait()
		n.Log.Note("ended: " + cmd.ProcessState.String())
		close(c.ended)
	}()
	return nil
}

// CommandLine returns the words that start the node.
func (n *Node) CommandLine() (words []string) {
	c := n.cluster
	var names, seeds []string
	for _, other := range c.nodes {
		names, seeds = append(names, other.Name), append(seeds, other.Gossip)
	}
	names = names[:len(names)-c.options.Spares]
	if c.options.Prefix != nil {
		words = append(words, c.options.Prefix(n.Index)...)
	}
	words = append(words, c.options.Binary, "serve", "--name", n.Name, "--data-dir", n.DataDir, "--secret-file", c.SecretFile,
		"--http", n.HTTP, "--peer", n.Peer, "--gossip", n.Gossip, "--join", strings.Join(seeds, ","), "--founders", strings.Join(names, ","))
	return append(words, c.options.Flags...)
}

func (c *child) running() bool {
	if c == nil {
		return false
	}
	select {
	case <-c.ended:
		return false
	default:
		return true
	}
}

func (n *Node) child() *child {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.latest
}

// Running reports whether the node has a process, paused or not.
func (n *Node) Running() bool { return n.child().running() }

func (n *Node) signal(signal os.Signal) {
	if c := n.child(); c.running() {
		n.Log.Note("signal: " + signal.String())
		// It fails only if the process has just ended.
		_ = c.process.Signal(signal)
	}
}

// Wait waits for the node's latest process to end, and returns nil if it succeeded.
func (n *Node) Wait(ctx context.Context) error {
	c := n.child()
	if c == nil {
		return nil
	}
	select {
	case <-c.ended:
		return c.err
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(testcluster.Patience):
		// Its log then shows where each goroutine waits.
		n.signal(syscall.SIGQUIT)
		return fmt.Errorf("%s is still running", n.Name)
	}
}

// Kill ends the node with SIGKILL, and waits for that.
func (n *Node) Kill() {
	n.signal(os.Kill)
	// A killed process always reports an error.
	_ = n.Wait(context.Background())
}

// Stop sends the node SIGTERM, and returns what Wait does.
func (n *Node) Stop(ctx context.Context) error {
	n.signal(syscall.SIGTERM)
	return n.Wait(ctx)
}

// Pause freezes the node until Resume.
func (n *Node) Pause() { n.signal(syscall.SIGSTOP) }

// Resume undoes Pause.
func (n *Node) Resume() { n.signal(syscall.SIGCONT) }

// Wipe kills the node, and deletes its data.
func (n *Node) Wipe() error {
	n.Kill()
	return os.RemoveAll(n.DataDir)
}
