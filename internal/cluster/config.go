package cluster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"regexp"
	"slices"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/hashicorp/memberlist"

	"github.com/synodsync/synod/internal/fsm"
	"github.com/synodsync/synod/internal/secret"
)

// Defaults, for the members of [Config] that are left zero.
const (
	DefaultShards      = 6
	DefaultReplicas    = 3
	DefaultCacheBytes  = 64 << 20
	DefaultDeadAfter   = 5 * time.Minute
	DefaultVerifyEvery = 6 * time.Hour
	DefaultLogBytes    = 256 << 20

	DefaultElectionTimeout = 500 * time.Millisecond
)

const (
	maxShards   = 1024
	maxReplicas = 9
	// With a longer timeout, no request could ride out an election.
	minElectionTimeout = 100 * time.Millisecond
	maxElectionTimeout = 5 * time.Second
)

// Config describes a node.
type Config struct {
	Name, Zone string
	DataDir    string
	Secrets    *secret.Ring

	// Peer and Gossip are the addresses to listen on. Advertise, if set, is the
	// host at which other nodes reach both.
	Peer, Gossip, Advertise string
	// Join lists gossip addresses or DNS names of other nodes.
	Join []string
	// Founders names the nodes that found the cluster together. With neither
	// Founders nor Join, the node founds one alone.
	Founders []string
	// Shards, Replicas and AwaitRestore count only at founding.
	Shards, Replicas int
	AwaitRestore     bool
	// ElectionTimeout is how long a leader may be silent before it is replaced.
	ElectionTimeout time.Duration
	// DeadAfter is how long a node may be down before its replicas go elsewhere.
	DeadAfter time.Duration
	// VerifyEvery is about how often each group's replicas are compared.
	VerifyEvery time.Duration
	// Logic is the latest logic version that the node supports.
	Logic byte

	// CacheBytes bounds the cache of stored data, and LogBytes the Raft log kept
	// for followers that lag. Both are for the whole node.
	CacheBytes, LogBytes int64

	Log *slog.Logger
	// FS and Now are the node's disk and clock.
	FS  vfs.FS
	Now func() time.Time
	// Dial and Listen make its peer connections.
	Dial   func(ctx context.Context, network, address string) (net.Conn, error)
	Listen func(network, address string) (net.Listener, error)
	// GossipTransport, if set, stands in for the sockets at Gossip.
	GossipTransport memberlist.Transport
	// WrapMachine, if set, comes between each shard's log and its rules.
	WrapMachine func(fsm.Machine) fsm.Machine
}

var namePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$`)

// complete fills in the defaults, and checks the rest.
func (c *Config) complete() error {
	fill(&c.Shards, DefaultShards)
	fill(&c.Replicas, DefaultReplicas)
	fill(&c.CacheBytes, DefaultCacheBytes)
	fill(&c.LogBytes, DefaultLogBytes)
	fill(&c.ElectionTimeout, DefaultElectionTimeout)
	fill(&c.DeadAfter, DefaultDeadAfter)
	fill(&c.VerifyEvery, DefaultVerifyEvery)
	fill(&c.Logic, fsm.Logic)
	fill(&c.Log, slog.New(slog.DiscardHandler))
	fill(&c.FS, vfs.Default)
	if c.Dial == nil {
		c.Dial = new(net.Dialer).DialContext
	}
	if c.Listen == nil {
		c.Listen = net.Listen
	}
	if c.Now == nil {
		c.Now = time.Now
	}
	if len(c.Founders) == 0 && len(c.Join) == 0 {
		c.Founders = []string{c.Name}
	}
	// Sorted, the founders agree on who is first however each was given the list.
	c.Founders = slices.Compact(slices.Sorted(slices.Values(c.Founders)))

	for _, name := range append([]string{c.Name}, c.Founders...) {
		if !namePattern.MatchString(name) {
			return fmt.Errorf("node name %q must be 1 to 128 letters, digits, dots, dashes and underscores, and start with a letter or digit", name)
		}
	}
	switch {
	case c.Zone != "" && !namePattern.MatchString(c.Zone):
		return fmt.Errorf("zone %q must be spelt like a node name", c.Zone)
	case c.Shards < 1 || c.Shards > maxShards:
		return fmt.Errorf("the number of shards must be from 1 to %d", maxShards)
	case c.Replicas < 1 || c.Replicas > maxReplicas:
		return fmt.Errorf("the number of replicas must be from 1 to %d", maxReplicas)
	case c.ElectionTimeout < minElectionTimeout || c.ElectionTimeout > maxElectionTimeout:
		return fmt.Errorf("the election timeout must be from %s to %s", minElectionTimeout, maxElectionTimeout)
	case c.DataDir == "":
		return errors.New("the data folder has no name")
	}
	return nil
}

func fill[T comparable](value *T, fallback T) {
	var zero T
	if *value == zero {
		*value = fallback
	}
}
