//go:build unix

// Package process runs a cluster of real `synod serve` processes, and offers the
// same client as package testcluster.
//
// It signals only processes that it started. Only [Start], [Prepare] and [Binary]
// know of tests; the rest returns errors, and is safe for concurrent use.
package process

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/synodsync/synod/internal/secret"
	"github.com/synodsync/synod/internal/testcluster"
)

// Options describes a cluster. The default is three founders on loopback.
type Options struct {
	// Binary is the path of synod. Start and Prepare build one if it is empty.
	Binary string
	Nodes  int
	// Spares come after the founders, and join the cluster when they start.
	Spares int
	// Flags are given to every node.
	Flags []string
	// Host, if set, returns the IP address on which a node listens.
	Host func(node int) string
	// Prefix, if set, returns the words before a node's command. They must exec
	// it, as `ip netns exec NAME` does, so that signals reach the node.
	Prefix func(node int) []string
	// Trust, if set, says that Flags switch HTTPS on, and how to check the nodes.
	Trust *tls.Config
}

// Cluster is a set of nodes, and an admin's client.
type Cluster struct {
	*testcluster.Client
	// SecretFile holds the cluster secret, and TokenFile an admin token.
	SecretFile, TokenFile string

	options Options
	dir     string
	nodes   []*Node
}

// New returns a cluster whose nodes have not been started. Close it after use.
func New(options Options) (*Cluster, error) {
	dir, err := os.MkdirTemp("", "synod-process-")
	if err != nil {
		return nil, err
	}
	c := &Cluster{options: options, dir: dir, SecretFile: filepath.Join(dir, "secret"), TokenFile: filepath.Join(dir, "token")}
	text := secret.New()
	c.Client = testcluster.NewClient(secret.Of(text), c.urls, options.Trust)
	err = errors.Join(os.WriteFile(c.SecretFile, []byte(text), 0o600), os.WriteFile(c.TokenFile, []byte(c.AdminToken()), 0o600))
	for i := 0; err == nil && i < cmp.Or(options.Nodes, 3)+options.Spares; i++ {
		err = c.add(i)
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *Cluster) add(i int) error {
	ports, err := ReservePorts(3)
	if err != nil {
		return err
	}
	host := loopback
	if c.options.Host != nil {
		host = c.options.Host(i)
	}
	name := testcluster.Name(i)
	c.nodes = append(c.nodes, &Node{
		Index: i, Name: name, DataDir: filepath.Join(c.dir, name), cluster: c, ports: ports,
		HTTP: ports.address(host, 0), Peer: ports.address(host, 1), Gossip: ports.address(host, 2),
	})
	return nil
}

// Node returns the node with this number.
func (c *Cluster) Node(i int) *Node { return c.nodes[i] }

// Nodes returns all nodes, running or not.
func (c *Cluster) Nodes() []*Node { return c.nodes }

// StartAll starts the nodes that are not running. It does not wait for them to be ready.
func (c *Cluster) StartAll() error {
	for _, n := range c.nodes {
		if err := n.Start(); err != nil {
			return err
		}
	}
	return nil
}

// KillAll kills all nodes at once, and waits for them to end.
func (c *Cluster) KillAll() {
	for _, n := range c.nodes {
		n.signal(os.Kill)
	}
	for _, n := range c.nodes {
		n.Kill()
	}
}

func (c *Cluster) urls() (urls []string) {
	for _, n := range c.nodes {
		urls = append(urls, n.URL())
	}
	return urls
}

// Logs returns what each node has printed.
func (c *Cluster) Logs() string {
	var all strings.Builder
	for _, n := range c.nodes {
		fmt.Fprintf(&all, "==== %s\n%s", n.Name, n.Log.String())
	}
	return all.String()
}

// Close kills all nodes, and frees their ports and data.
func (c *Cluster) Close() error {
	c.KillAll()
	for _, n := range c.nodes {
		n.ports.Release()
	}
	c.CloseIdleConnections()
	return os.RemoveAll(c.dir)
}
