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

	"github.com/synodsync/synod/internal/disk"
	"github.com/synodsync/synod/internal/fsm"
	"github.com/synodsync/synod/internal/metrics"
	"github.com/synodsync/synod/internal/peer"
	"github.com/synodsync/synod/internal/raftlog"
	"github.com/synodsync/synod/internal/shard"
	"github.com/synodsync/synod/internal/wait"
	"github.com/synodsync/synod/protocol"
)

// catchUpPatience bounds how long a starting node waits to be up to date before
// it calls itself ready. Without it, a lost majority would keep every node unready.
const catchUpPatience = 30 * time.Second

// startPatience is how long a request waits for a node that is starting.
const startPatience = time.Second

// Node is a running node.
type Node struct {
	config  Config
	storage *storage
	metrics *metrics.Metrics
	room    room
	network *peer.Network
	host    *shard.Host
	gossip  *gossip
	apps    fsm.Apps

	directory *group
	// known is the latest directory that this node's replica of it has applied.
	known atomic.Pointer[knowledge]
	// shards is set when serving is closed, and never changes.
	shards          []*group
	serving         chan struct{}
	ready, stopping atomic.Bool
	// out says that the cluster has removed this node, and will not have it back yet.
	out      atomic.Bool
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
	n.metrics = metrics.New(n.state)
	n.storage = &storage{watchdog: raftlog.NewWatchdog(n.fail, func(d time.Duration) { n.metrics.SyncSeconds.Observe(d.Seconds()) })}
	n.known.Store(&knowledge{superseded: make(chan struct{})})
	n.ctx, n.cancel = context.WithCancel(context.Background())
	if err := n.open(); err != nil {
		return nil, errors.Join(n.diagnose(err), n.Close())
	}
	n.tasks.Go(func() { n.storage.watchdog.Run(n.ctx) })
	n.tasks.Go(n.keepGossiping)
	n.tasks.Go(n.watchRoom)
	n.tasks.Go(func() {
		if err := n.run(); err != nil && n.ctx.Err() == nil {
			n.fail(err)
		}
	})
	return n, nil
}

func (n *Node) open() (err error) {
	n.closers = append(n.closers, n.storage, closerFunc(n.closeReplicas))
	if err := n.storage.open(&n.config, n.fail); err != nil {
		return err
	}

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
	n.network.HandleStream(peer.MethodExport, n.onExport)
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
	for _, task := range []func(){n.catchUp, n.stayAdmitted, n.plan, n.lead, n.sweep, n.keepVerifying, n.clearQuarantine} {
		n.tasks.Go(task)
	}
	return n.followDirectory()
}

func (n *Node) catchUp() {
	ctx, cancel := context.WithTimeout(n.ctx, catchUpPatience)
	defer cancel()
	for _, g := range n.groups() {
		for !g.caughtUp(ctx) && wait.For(ctx, retryDelay) {
			continue
		}
	}
	if ctx.Err() == nil {
		n.config.Log.Info("ready", "cluster", n.storage.clusterID())
	} else if n.ctx.Err() == nil {
		n.config.Log.Warn("serving without having caught up: a majority may be out of reach")
	}
	n.ready.Store(true)
}

// caughtUp does not wait for a replica that is still being copied, since the
// shard is served without it.
func (g *group) caughtUp(ctx context.Context) bool {
	l := g.local.Load()
	return l == nil || g.id != directoryGroup && !g.rooted.Load() || l.replica.Barrier(ctx) == nil
}

// awaitServing returns what the node knows, once it can route requests.
func (n *Node) awaitServing(ctx context.Context) (*knowledge, *protocol.Problem) {
	if !n.isServing() {
		if wait.Unless(ctx, startPatience, n.serving); !n.isServing() {
			return nil, protocol.Errorf(protocol.CodeUnavailable, "this node has not joined its cluster yet")
		}
	}
	return n.known.Load(), nil
}

func (n *Node) isServing() bool {
	select {
	case <-n.serving:
		return true
	default:
		return false
	}
}

func (n *Node) id() string { return n.storage.id }

// Ready reports whether the node is in its cluster, has caught up, and is not stopping.
func (n *Node) Ready() bool { return n.ready.Load() && !n.stopping.Load() && !n.out.Load() }

// Metrics returns the node's metrics.
func (n *Node) Metrics() *metrics.Metrics { return n.metrics }

// GossipAddress is where other nodes can join this one.
func (n *Node) GossipAddress() string { return n.gossip.list.LocalNode().Address() }

// Failed yields the error after which the node cannot go on. The process should
// end then, without Close, which could wait for ever on a broken disk.
func (n *Node) Failed() <-chan error { return n.failure }

func (n *Node) fail(err error) {
	select {
	case n.failure <- n.diagnose(err):
	default:
	}
}

func (n *Node) diagnose(err error) error {
	if disk.IsCorrupt(err) {
		return condemn(&n.config, n.storage.identity(), err)
	}
	return err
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
