// Package cluster is one node of a cluster: it finds the others, founds or joins
// the cluster, runs its replicas, and takes any request to where it can be served.
//
// Gossip only finds addresses; the directory alone says who belongs. A request
// rides out an election, is sent again only if that cannot apply it twice, and is
// never reported as not applied once it may have reached a log.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/synodsync/synod/internal/fsm"
	"github.com/synodsync/synod/internal/peer"
	"github.com/synodsync/synod/internal/shard"
)

// catchUpPatience bounds how long a starting node waits to be up to date before
// it calls itself ready. Without it, a lost majority would keep every node unready.
const catchUpPatience = 30 * time.Second

// Node is a running node.
type Node struct {
	config  Config
	storage *storage
	network *peer.Network
	host    *shard.Host
	gossip  *gossip
	apps    fsm.Apps

	directory *group
	// known is the latest directory that this node's replica of it has applied.
	known atomic.Pointer[knowledge]
	// shards is set when serving is closed, and never changes.
	shards   []*group
	serving  chan struct{}
	ready    atomic.Bool
	watchers watchers
	// pages has an entry for each page being built.
	pages chan struct{}

	failure chan error
	ctx     context.Context
	cancel  context.CancelFunc
	tasks   sync.WaitGroup
	// closers are closed last to first.
	closers []io.Closer
}

// Start opens a node's data and ports. It goes on to found or join its cluster
// in the background.
func Start(config Config) (*Node, error) {
	if err := config.complete(); err != nil {
		return nil, err
	}
	n := &Node{config: config, serving: make(chan struct{}), failure: make(chan error, 1)}
	n.pages = make(chan struct{}, 4*runtime.GOMAXPROCS(0))
	n.directory = &group{id: directoryGroup}
	n.known.Store(&knowledge{superseded: make(chan struct{})})
	n.ctx, n.cancel = context.WithCancel(context.Background())
	if err := n.open(); err != nil {
		return nil, errors.Join(err, n.Close())
	}
	n.tasks.Go(func() { n.storage.watchdog.Run(n.ctx) })
	n.tasks.Go(n.keepGossiping)
	n.tasks.Go(func() {
		if err := n.run(); err != nil && n.ctx.Err() == nil {
			n.fail(err)
		}
	})
	return n, nil
}

func (n *Node) open() (err error) {
	if n.storage, err = openStorage(&n.config, n.fail); err != nil {
		return err
	}
	n.closers = append(n.closers, n.storage, closerFunc(n.closeReplicas))

	listener, err := n.config.Listen("tcp", n.config.Peer)
	if err != nil {
		return fmt.Errorf("listen for peers: %w", err)
	}
	n.gossip = newGossip(n.storage.clusterID, n.config.Log)
	n.network = peer.New(peer.Config{
		Node: n.id(), Cluster: n.storage.clusterID, Resolve: n.gossip.peerAddress,
		Dial: n.config.Dial, Secrets: n.config.Secrets, Log: n.config.Log,
	})
	n.host = shard.NewHost(n.network)
	n.network.Handle(peer.MethodFounding, n.onFounding)
	n.network.Handle(peer.MethodForward, n.onForward)
	n.network.Serve(listener)
	n.closers = append(n.closers, closerFunc(n.network.Close))

	if err := n.gossip.start(&n.config, n.storage.identity(), listener.Addr().(*net.TCPAddr)); err != nil {
		return err
	}
	n.closers = append(n.closers, n.gossip)
	return nil
}

type closerFunc func()

func (f closerFunc) Close() error {
	f()
	return nil
}

func (n *Node) run() error {
	founded, err := n.enterCluster()
	if err != nil {
		return err
	}
	if err := n.startGroups(founded); err != nil {
		return err
	}
	close(n.serving)
	n.tasks.Go(n.catchUp)
	n.tasks.Go(n.sweep)
	return n.followDirectory()
}

func (n *Node) catchUp() {
	ctx, cancel := context.WithTimeout(n.ctx, catchUpPatience)
	defer cancel()
	for _, g := range append([]*group{n.directory}, n.shards...) {
		for local := g.local.Load(); local != nil && local.replica.Barrier(ctx) != nil; {
			if !pause(ctx, retryDelay, nil) {
				break
			}
		}
	}
	if ctx.Err() == nil {
		n.config.Log.Info("ready", "cluster", n.storage.clusterID())
	} else if n.ctx.Err() == nil {
		n.config.Log.Warn("serving without having caught up: a majority may be out of reach")
	}
	n.ready.Store(true)
}

// pause waits for the time to pass or for wake to close. It reports whether the
// context is still live.
func pause(ctx context.Context, d time.Duration, wake <-chan struct{}) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-wake:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

func (n *Node) id() string { return n.storage.id }

// Ready reports whether the node has joined its cluster and caught up.
func (n *Node) Ready() bool { return n.ready.Load() }

// GossipAddress is where other nodes can join this one.
func (n *Node) GossipAddress() string { return n.gossip.list.LocalNode().Address() }

// Failed yields the error after which the node cannot go on. The process should
// end then, without Close, which could wait for ever on a broken disk.
func (n *Node) Failed() <-chan error { return n.failure }

func (n *Node) fail(err error) {
	select {
	case n.failure <- err:
	default:
	}
}

// Close stops the node. It stays a member of its groups, and no call of its
// other methods may be under way.
func (n *Node) Close() (err error) {
	n.ready.Store(false)
	n.cancel()
	n.tasks.Wait()
	for _, closer := range slices.Backward(n.closers) {
		err = errors.Join(err, closer.Close())
	}
	return err
}
