package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/synodsync/synod/internal/app"
)

const (
	readyPollInterval = 50 * time.Millisecond
	readyPollTimeout  = 2 * time.Second
	// slowStartNotice is how often dev says which nodes it still waits for.
	slowStartNotice = 10 * time.Second
	startTimeout    = 5 * time.Minute
)

// devNode is a member of a dev cluster, running or not.
type devNode struct {
	name               string
	http, peer, gossip string
	process            *nodeProcess // nil while it is stopped
	ready              bool
}

func (n *devNode) url() string {
	return "http://" + n.http
}

// nodeEvent says that a node became ready, or else that it ended.
type nodeEvent struct {
	node  *devNode
	ready bool
}

// devCluster supervises the nodes. Only the goroutine in run changes them.
type devCluster struct {
	executable string
	serveFlags []string // the same for every node
	folder     *devFolder
	nodes      []*devNode
	streams    console
	events     chan nodeEvent
	watchers   sync.WaitGroup
}

func newDevCluster(executable string, folder *devFolder, nodes []*devNode, streams *console) *devCluster {
	turn := new(sync.Mutex)
	return &devCluster{
		executable: executable,
		folder:     folder,
		nodes:      nodes,
		streams:    console{in: streams.in, out: lockedWriter{turn, streams.out}, err: lockedWriter{turn, streams.err}},
		events:     make(chan nodeEvent),
	}
}

// run returns once ctx ends or the start fails, and every node has stopped. It
// deploys compiled, unless that is nil, and follows the changes in appDir.
func (c *devCluster) run(ctx context.Context, appDir string, compiled *app.App) error {
	ctx, stopNodes := context.WithCancel(ctx)
	defer c.watchers.Wait()
	defer stopNodes()

	enter := watchEnter(ctx, c.streams.in)
	err := c.startAll(ctx, enter)
	if err == nil && compiled != nil {
		err = c.followApp(ctx, appDir, compiled)
	}
	if ctx.Err() != nil {
		return nil // Being stopped during the start is no failure.
	}
	if err != nil {
		return err
	}
	c.printGuide(compiled != nil)
	c.supervise(ctx, enter)
	fmt.Fprintf(c.streams.out, "\nStopping. The data stays in %s.\n", c.folder.path)
	return nil
}

func (c *devCluster) startAll(ctx context.Context, enter <-chan struct{}) error {
	for _, node := range c.nodes {
		if err := c.start(ctx, node); err != nil {
			return fmt.Errorf("%s cannot start: %w", node.name, err)
		}
	}
	notice := time.NewTicker(slowStartNotice)
	defer notice.Stop()
	deadline := time.After(startTimeout)
	for c.notReady() != "" {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-enter:
			// Dropped, or it would later restart a node unasked.
		case <-notice.C:
			fmt.Fprintf(c.streams.err, "Still waiting for %s to be ready.\n", c.notReady())
		case <-deadline:
			return fmt.Errorf("%s did not become ready within %s", c.notReady(), startTimeout)
		case event := <-c.events:
			if !event.ready {
				return fmt.Errorf("%s cannot start: %s", event.node.name, event.node.process.cause)
			}
			event.node.ready = true
		}
	}
	return nil
}

func (c *devCluster) notReady() string {
	var names []string
	for _, node := range c.nodes {
		if !node.ready {
			names = append(names, node.name)
		}
	}
	return strings.Join(names, ", ")
}

func (c *devCluster) supervise(ctx context.Context, enter <-chan struct{}) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-enter:
			c.restartStopped(ctx)
		case event := <-c.events:
			node := event.node
			node.ready = event.ready
			if event.ready {
				fmt.Fprintf(c.streams.out, "%s is back at %s, pid %d.\n", node.name, node.url(), node.process.pid)
				continue
			}
			cause := node.process.cause
			node.process = nil
			c.printStopped(node, cause)
		}
	}
}

func (c *devCluster) restartStopped(ctx context.Context) {
	for _, node := range c.nodes {
		if node.process != nil {
			continue
		}
		err := reclaimPorts(ctx, node)
		if err == nil {
			err = c.start(ctx, node)
		}
		if err != nil {
			fmt.Fprintf(c.streams.out, "%s cannot start: %v. Press Enter to try again.\n", node.name, err)
			continue
		}
		fmt.Fprintf(c.streams.out, "Starting %s again.\n", node.name)
	}
}

// start runs node until ctx ends. Its events are at most one ready, then the end.
func (c *devCluster) start(ctx context.Context, node *devNode) error {
	process, err := startNodeProcess(ctx, node.name, c.serveCommandLine(node), c.streams.err)
	if err != nil {
		return err
	}
	node.process = process
	url := node.url()
	c.watchers.Go(func() {
		if awaitReady(ctx, url, process) {
			c.report(ctx, nodeEvent{node: node, ready: true})
		}
		<-process.done
		c.report(ctx, nodeEvent{node: node})
	})
	return nil
}

func (c *devCluster) report(ctx context.Context, event nodeEvent) {
	if ctx.Err() != nil {
		return
	}
	select {
	case c.events <- event:
	case <-ctx.Done():
	}
}

func (c *devCluster) serveCommandLine(node *devNode) []string {
	var names, gossip []string
	for _, member := range c.nodes {
		names, gossip = append(names, member.name), append(gossip, member.gossip)
	}
	return append([]string{
		c.executable, "serve",
		"--name", node.name,
		"--data-dir", c.folder.dataDir(node.name),
		"--secret-file", c.folder.secretFile(),
		"--http", node.http,
		"--peer", node.peer,
		"--gossip", node.gossip,
		"--join", strings.Join(gossip, ","),
		"--founders", strings.Join(names, ","),
		"--stop-delay", "0s",
	}, c.serveFlags...)
}

// awaitReady returns false if the process ends first.
func awaitReady(ctx context.Context, url string, process *nodeProcess) bool {
	client := &http.Client{Timeout: readyPollTimeout, Transport: &http.Transport{DisableKeepAlives: true}}
	for {
		select {
		case <-process.done:
			return false
		case <-time.After(readyPollInterval):
		}
		if answersOK(ctx, client, url+"/readyz") {
			return true
		}
	}
}

func answersOK(ctx context.Context, client *http.Client, url string) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return false
	}
	reply, err := client.Do(request)
	if err != nil {
		return false
	}
	defer reply.Body.Close()
	return reply.StatusCode == http.StatusOK
}

// lockedWriter keeps each write whole among those of other goroutines.
type lockedWriter struct {
	turn *sync.Mutex
	to   io.Writer
}

func (w lockedWriter) Write(p []byte) (int, error) {
	w.turn.Lock()
	defer w.turn.Unlock()
	return w.to.Write(p)
}
