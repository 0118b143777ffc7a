// Package testcluster runs a cluster of real nodes in one process, each on a
// disk, a clock and a network that can be made to fail.
//
// Nodes are numbered from 0, and node i is named n(i+1). Every port is on
// loopback and is held until the cluster closes, so no other program can take a
// stopped node's address. Only what takes a [T] knows of tests; the rest returns
// errors, and is safe for concurrent use.
package testcluster

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/synodsync/synod/internal/auth"
	"github.com/synodsync/synod/internal/cluster"
	"github.com/synodsync/synod/internal/secret"
)

// Options describes a cluster. The zero value is three founders and two shards.
type Options struct {
	// Nodes is the number of founders.
	Nodes  int
	Shards int
	// Configure, if set, may change a node's settings each time it starts.
	Configure func(node int, config *cluster.Config)
	// ConfigureTokens, if set, may change whose tokens the nodes believe.
	ConfigureTokens func(config *auth.Config)
	LogLevel        slog.Level
}

// Cluster is a set of nodes, the network between them, and an admin's client.
type Cluster struct {
	*Client
	*Network

	options Options
	dir     string

	mu    sync.Mutex
	nodes []*Node
}

// New returns a cluster whose nodes have not been started. Close it after use.
func New(options Options) (*Cluster, error) {
	options.Nodes, options.Shards = cmp.Or(options.Nodes, 3), cmp.Or(options.Shards, 2)
	dir, err := os.MkdirTemp("", "synod-testcluster-")
	if err != nil {
		return nil, err
	}
	c := &Cluster{Network: newNetwork(), options: options, dir: dir}
	c.Client = NewClient(secret.Of(secret.New()), c.urls, nil)
	for range options.Nodes {
		if _, err := c.Add(); err != nil {
			return nil, errors.Join(err, c.Close())
		}
	}
	return c, nil
}

// Add adds a stopped node. One added after New joins the cluster when it starts.
func (c *Cluster) Add() (*Node, error) {
	at, err := c.newAddresses()
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	n := &Node{Index: len(c.nodes), Name: Name(len(c.nodes)), cluster: c}
	n.Disk = newDisk(filepath.Join(c.dir, n.Name))
	n.addresses.Store(at)
	c.nodes = append(c.nodes, n)
	return n, nil
}

// Node returns the node with this number.
func (c *Cluster) Node(i int) *Node { return c.Nodes()[i] }

// Nodes returns all nodes, running or not.
func (c *Cluster) Nodes() []*Node {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.nodes)
}

// StartAll starts the nodes that are not running. It does not wait for them to be ready.
func (c *Cluster) StartAll() error {
	for _, n := range c.Nodes() {
		if err := n.Start(); err != nil {
			return err
		}
	}
	return nil
}

// Isolate cuts a node off from all the others, in both directions.
func (c *Cluster) Isolate(node int) {
	for _, other := range c.Nodes() {
		if other.Index != node {
			c.Cut(node, other.Index)
		}
	}
}

func (c *Cluster) urls() (urls []string) {
	for _, n := range c.Nodes() {
		urls = append(urls, n.URL())
	}
	return urls
}

// Logs returns what each node has logged.
func (c *Cluster) Logs() string {
	var all strings.Builder
	for _, n := range c.Nodes() {
		fmt.Fprintf(&all, "==== %s\n%s", n.Name, n.Log.String())
	}
	return all.String()
}

// Close ends all nodes, and frees the ports and the disks.
func (c *Cluster) Close() error {
	for _, n := range c.Nodes() {
		n.discard()
	}
	c.closePorts()
	c.CloseIdleConnections()
	return os.RemoveAll(c.dir)
}
