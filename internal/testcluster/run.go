package testcluster

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"time"

	"github.com/synodsync/synod/internal/auth"
	"github.com/synodsync/synod/internal/cluster"
	"github.com/synodsync/synod/internal/http"
)

const (
	cacheBytes   = 8 << 20
	stopPatience = cluster.Patience + 2*time.Second
)

// run is one run of a node, from a start to its end.
type run struct {
	*endpoint
	cutOff context.CancelFunc
	node   *cluster.Node
	server *http.Server
}

func startRun(n *Node) (*run, error) {
	r := &run{endpoint: &endpoint{network: n.cluster.Network, node: n.Index}}
	r.life, r.cutOff = context.WithCancel(context.Background())
	if err := r.start(n); err != nil {
		r.cutOff()
		return nil, err
	}
	return r, nil
}

func (r *run) start(n *Node) error {
	options, at := n.cluster.options, n.addresses.Load()
	config, err := r.nodeConfig(n, at)
	if err != nil {
		return err
	}
	if options.Configure != nil {
		options.Configure(n.Index, &config)
	}
	tokens := auth.Config{Cluster: config.Secrets, Now: config.Now, Log: config.Log}
	if options.ConfigureTokens != nil {
		options.ConfigureTokens(&tokens)
	}
	verifier, err := auth.NewVerifier(r.life, tokens)
	if err != nil {
		return err
	}
	if r.node, err = cluster.Start(config); err != nil {
		return err
	}
	r.server = http.New(http.Config{Node: r.node, Tokens: verifier, Log: config.Log})
	listener := at.http.listen(r.endpoint)
	// It fails only when the node is cut off for good.
	go func() { _ = r.server.Serve(listener) }()
	return nil
}

func (r *run) nodeConfig(n *Node, at *addresses) (cluster.Config, error) {
	c := n.cluster
	fs, err := n.Disk.mount()
	config := cluster.Config{
		Name: n.Name, DataDir: n.Disk.dir, Secrets: c.Secrets, Shards: c.options.Shards, CacheBytes: cacheBytes,
		Peer: at.peer.address(), Gossip: at.gossip.address(),
		Log: slog.New(slog.NewTextHandler(mortalWriter{&n.Log, r.life}, &slog.HandlerOptions{Level: c.options.LogLevel})),
		FS:  fs, Now: n.now, Dial: r.dial, GossipTransport: gossipTransport{at.gossip.listen(r.endpoint)},
		Listen: func(string, string) (net.Listener, error) { return at.peer.listen(r.endpoint), nil },
	}
	for _, other := range c.Nodes() {
		config.Join = append(config.Join, other.addresses.Load().gossip.address())
		if other.Index < c.options.Nodes {
			config.Founders = append(config.Founders, other.Name)
		}
	}
	return config, err
}

func (r *run) close() error {
	ctx, cancel := context.WithTimeout(context.Background(), stopPatience)
	defer cancel()
	return errors.Join(r.server.Shutdown(ctx), r.node.Close())
}

// abandon frees what it can of a run that is cut off. Nothing waits for that,
// since a node whose disk has failed may never finish closing.
func (r *run) abandon() {
	go func() { _ = r.close() }()
}
