//go:build linux

package netns

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/process"
	"github.com/synodsync/synod/jepsen-lite/nemesis"
	"github.com/synodsync/synod/jepsen-lite/trial"
)

// Every node has the same ports, so one that takes another's address gets its traffic.
const httpPort, peerPort, gossipPort = "7400", "7500", "7600"

// Cluster is a [nemesis.Cluster] and a [nemesis.Processes].
type Cluster struct {
	processes *process.Cluster
	admin     *testcluster.Client
	router    *router
	disks     []disk
	// starting is held while the nodes' addresses are copied for a command line.
	starting sync.Mutex
}

// New returns a cluster whose nodes have not been started. It must be called once,
// by a command that was given to [Sandbox].
func New(layout trial.Layout, binary string) (c *Cluster, err error) {
	c = new(Cluster)
	if err := furnish(); err != nil {
		return nil, err
	}
	if c.router, err = newRouter(layout.Nodes); err != nil {
		return nil, err
	}
	c.processes, err = process.New(process.Options{
		Binary: binary, Nodes: layout.Founders, Spares: layout.Nodes - layout.Founders,
		Prefix: func(node int) []string { return []string{"ip", "netns", "exec", testcluster.Name(node)} },
		Flags: []string{"--shards", strconv.Itoa(layout.Shards), "--log-size", strconv.Itoa(trial.LogBytes) + "B", "--stop-delay", "0s",
			"--cache-size", strconv.Itoa(trial.CacheBytes) + "B",
			"--dead-after", trial.DeadAfter.String(), "--verify-every", trial.VerifyEvery.String(),
			"--election-timeout", layout.ElectionTimeout.String(), "--log-level", layout.LogLevel.String()},
	})
	if err != nil {
		return nil, err
	}
	for _, node := range c.processes.Nodes() {
		d := disk("/run/disks/" + node.Name)
		node.DataDir, c.disks, err = d.data(), append(c.disks, d), errors.Join(err, d.mount())
	}
	c.admin = testcluster.NewClient(c.processes.Secrets, c.urls, nil)
	return c, err
}

func (c *Cluster) urls() (urls []string) {
	for node := range c.disks {
		urls = append(urls, "http://"+net.JoinHostPort(c.router.address(node), httpPort))
	}
	return urls
}

// Close kills the nodes. All else goes with the sandbox.
func (c *Cluster) Close() error {
	return errors.Join(c.processes.Close(), c.router.line.device.Close())
}

// Admin implements [nemesis.Cluster].
func (c *Cluster) Admin() *testcluster.Client { return c.admin }

// Log implements [nemesis.Cluster].
func (c *Cluster) Log(node int) string { return c.processes.Node(node).Log.String() }

// Start implements [nemesis.Cluster].
func (c *Cluster) Start(node int) error {
	c.starting.Lock()
	defer c.starting.Unlock()
	for _, n := range c.processes.Nodes() {
		host := c.router.address(n.Index)
		n.HTTP, n.Peer, n.Gossip = net.JoinHostPort(host, httpPort), net.JoinHostPort(host, peerPort), net.JoinHostPort(host, gossipPort)
	}
	return c.processes.Node(node).Start()
}

// Exit implements [nemesis.Cluster].
func (c *Cluster) Exit(node int) error {
	if n := c.processes.Node(node); !n.Running() {
		return c.withLastWords(node, errors.Join(errors.New("its process ended"), n.Wait(context.Background())))
	}
	return nil
}

// withLastWords adds what a node printed last, from its panic if it had one.
func (c *Cluster) withLastWords(node int, err error) error {
	const maxBytes = 1500
	log := c.Log(node)
	log = log[max(0, strings.LastIndex(log, " starting\n")):]
	start := strings.Index(log, "\npanic: ")
	if start < 0 {
		start = max(0, len(log)-maxBytes)
	}
	return fmt.Errorf("%w: %s", err, log[start:min(len(log), start+maxBytes)])
}

// Kill implements [nemesis.Cluster].
func (c *Cluster) Kill(nodes ...int) error {
	var together sync.WaitGroup
	for _, node := range nodes {
		together.Go(c.processes.Node(node).Kill)
	}
	together.Wait()
	return nil
}

// Stop implements [nemesis.Cluster].
func (c *Cluster) Stop(node int) error {
	n := c.processes.Node(node)
	defer n.Kill()
	// A process that has only just started has yet to catch the signal.
	if err := n.Stop(context.Background()); err != nil && err.Error() != "signal: terminated" {
		return c.withLastWords(node, err)
	}
	return nil
}

// Pause implements [nemesis.Processes].
func (c *Cluster) Pause(node int) { c.processes.Node(node).Pause() }

// Resume implements [nemesis.Processes].
func (c *Cluster) Resume(node int) { c.processes.Node(node).Resume() }

// Shape implements [nemesis.Cluster].
func (c *Cluster) Shape(links []nemesis.Link) error {
	return c.router.change(func() error {
		c.router.links = links
		return nil
	})
}

// DropReplies implements [nemesis.Cluster].
func (c *Cluster) DropReplies(on bool) error {
	return c.router.change(func() error {
		c.router.lossy = on
		return nil
	})
}

// Readdress implements [nemesis.Cluster].
func (c *Cluster) Readdress(node int) error {
	r := c.router
	return r.change(func() error {
		r.last = r.last.Next()
		r.addresses[node] = r.last
		return r.plugIn(node)
	})
}

// SwapAddresses implements [nemesis.Cluster].
func (c *Cluster) SwapAddresses(a, b int) error {
	r := c.router
	return r.change(func() error {
		r.addresses[a], r.addresses[b] = r.addresses[b], r.addresses[a]
		return errors.Join(r.plugIn(a), r.plugIn(b))
	})
}

// SetRoom implements [nemesis.Cluster].
func (c *Cluster) SetRoom(node int, room nemesis.Room) error { return c.disks[node].setRoom(room) }

// Wipe implements [nemesis.Cluster].
func (c *Cluster) Wipe(node int) error { return os.RemoveAll(c.disks[node].data()) }

// Corrupt implements [nemesis.Cluster].
func (c *Cluster) Corrupt(node int, pattern string, percent int) bool {
	return testcluster.Corrupt(filepath.Join(c.disks[node].data(), pattern), percent, vfs.Default) == nil
}
