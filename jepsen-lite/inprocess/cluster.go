// Package inprocess offers the nemesis a cluster of real nodes in this process,
// on simulated disks, clocks and links. It needs no privileges, and runs anywhere.
package inprocess

import (
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/synodsync/synod/internal/cluster"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/jepsen-lite/nemesis"
	"github.com/synodsync/synod/jepsen-lite/trial"
)

// Cluster is a [nemesis.Cluster] and a [nemesis.Hardware].
type Cluster struct {
	*testcluster.Cluster
	dropping atomic.Bool
}

// New returns a cluster whose nodes have not been started. plant, if set, may swap
// a node's parts for faulty ones each time it starts.
func New(layout trial.Layout, plant func(node int, config *cluster.Config)) (c *Cluster, err error) {
	c = new(Cluster)
	c.Cluster, err = testcluster.New(testcluster.Options{Nodes: layout.Founders, Shards: layout.Shards, LogLevel: layout.LogLevel,
		Configure: func(node int, config *cluster.Config) {
			config.CacheBytes = trial.CacheBytes
			config.LogBytes, config.DeadAfter, config.VerifyEvery = trial.LogBytes, trial.DeadAfter, trial.VerifyEvery
			config.ElectionTimeout = layout.ElectionTimeout
			config.FS = stickingFS{config.FS}
			dial := config.Dial
			config.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
				conn, err := dial(ctx, network, address)
				if err != nil {
					return nil, err
				}
				return lossyConn{conn, &c.dropping}, nil
			}
			if plant != nil {
				plant(node, config)
			}
		}})
	if err != nil {
		return nil, err
	}
	for range layout.Nodes - layout.Founders {
		if _, err := c.Add(); err != nil {
			return nil, errors.Join(err, c.Close())
		}
	}
	return c, nil
}

// Admin implements [nemesis.Cluster].
func (c *Cluster) Admin() *testcluster.Client { return c.Client }

// Log implements [nemesis.Cluster].
func (c *Cluster) Log(node int) string { return c.Node(node).Log.String() }

// Start implements [nemesis.Cluster].
func (c *Cluster) Start(node int) error { return c.Node(node).Start() }

// Exit implements [nemesis.Cluster].
func (c *Cluster) Exit(node int) error { return c.Node(node).Failure() }

// Kill implements [nemesis.Cluster].
func (c *Cluster) Kill(nodes ...int) error { return c.PowerOff(nodes, 100, 0) }

// PowerOff implements [nemesis.Hardware].
func (c *Cluster) PowerOff(nodes []int, percent int, seed uint64) error {
	errs := make([]error, len(nodes))
	var together sync.WaitGroup
	for i, node := range nodes {
		together.Go(func() { errs[i] = c.Node(node).CrashKeeping(percent, seed+uint64(node)) })
	}
	together.Wait()
	return errors.Join(errs...)
}

// Stop implements [nemesis.Cluster].
func (c *Cluster) Stop(node int) error { return c.Node(node).Stop() }

// Shape implements [nemesis.Cluster].
func (c *Cluster) Shape(links []nemesis.Link) error {
	c.Heal()
	for _, link := range links {
		if link.Delay > 0 {
			c.Delay(link.From, link.To, link.Delay)
		} else {
			c.CutOneWay(link.From, link.To)
		}
	}
	return nil
}

// DropReplies implements [nemesis.Cluster].
func (c *Cluster) DropReplies(on bool) error {
	c.dropping.Store(on)
	return nil
}

// SetRoom implements [nemesis.Cluster].
func (c *Cluster) SetRoom(node int, room nemesis.Room) error {
	free := [...]uint64{nemesis.Roomy: testcluster.Roomy, nemesis.Short: testcluster.Short, nemesis.Full: testcluster.Full, nemesis.None: 0}
	c.Node(node).Disk.SetFree(free[room])
	return nil
}

// Wipe implements [nemesis.Cluster].
func (c *Cluster) Wipe(node int) error { return c.Node(node).Wipe() }

// Readdress implements [nemesis.Cluster].
func (c *Cluster) Readdress(node int) error { return c.Node(node).Move() }

// SwapAddresses implements [nemesis.Cluster].
func (c *Cluster) SwapAddresses(a, b int) error {
	c.Node(a).SwapAddresses(c.Node(b))
	return nil
}

// Corrupt implements [nemesis.Cluster].
func (c *Cluster) Corrupt(node int, pattern string, percent int) bool {
	return c.Node(node).Disk.Corrupt(pattern, percent) == nil
}

// StallDisk implements [nemesis.Hardware].
func (c *Cluster) StallDisk(node int) { c.Node(node).Disk.Stall() }

// FailDisk implements [nemesis.Hardware].
func (c *Cluster) FailDisk(node int) { c.Node(node).Disk.Fail() }

// MendDisk implements [nemesis.Hardware].
func (c *Cluster) MendDisk(node int) { c.Node(node).Disk.Mend() }

// SetClock implements [nemesis.Hardware].
func (c *Cluster) SetClock(node int, offset time.Duration) { c.Node(node).SetClock(offset) }
