package cluster

import (
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/hashicorp/memberlist"
)

const (
	gossipLabel   = "synod"
	gossipPurpose = "gossip"
	leavePatience = 500 * time.Millisecond
)

// card is what a node says of itself in gossip. Names are short and plain, so it
// stays within memberlist's 512 bytes.
type card struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Cluster string `json:"cluster"`
	Boots   int64  `json:"boots"`
	// PeerHost is empty if it is the host that the node gossips from.
	PeerHost string `json:"peer_host"`
	PeerPort int    `json:"peer_port"`
}

// contact is the last that was heard of a node.
type contact struct {
	card
	peer, gossip string
	alive        bool
	// since is when it came or went.
	since time.Time
}

// gossip knows where the other nodes are, and which of them seem alive.
type gossip struct {
	list    *memberlist.Memberlist
	keyring *memberlist.Keyring
	self    card
	cluster func() string
	log     *slog.Logger
	// tried is closed once every seed has been tried, and none refused the secret.
	tried chan struct{}

	mu       sync.Mutex
	contacts map[string]contact
}

func newGossip(cluster func() string, log *slog.Logger) *gossip {
	return &gossip{cluster: cluster, log: log, tried: make(chan struct{}), contacts: map[string]contact{}}
}

func (g *gossip) start(config *Config, self *identity, peer *net.TCPAddr) (err error) {
	g.self = card{ID: self.ID, Name: self.Name, Boots: self.Boots, PeerPort: peer.Port}
	bind, err := net.ResolveTCPAddr("tcp", config.Gossip)
	if err != nil {
		return fmt.Errorf("listen for gossip: %w", err)
	}
	c := memberlist.DefaultLANConfig()
	// A name for each start: memberlist refuses a known name on a new address.
	c.Name, c.Label = self.Name+"/"+rand.Text()[:8], gossipLabel
	c.BindAddr, c.BindPort, c.AdvertisePort = net.IPv4zero.String(), bind.Port, bind.Port
	if bind.IP != nil && !bind.IP.IsUnspecified() {
		c.BindAddr = bind.IP.String()
	}
	if config.Advertise != "" {
		host, err := net.ResolveIPAddr("ip", config.Advertise)
		if err != nil {
			return fmt.Errorf("resolve the host to advertise: %w", err)
		}
		c.AdvertiseAddr = host.IP.String()
	} else if !peer.IP.IsUnspecified() {
		g.self.PeerHost = peer.IP.String()
	}
	keys := config.Secrets.Keys(gossipPurpose)
	if g.keyring, err = memberlist.NewKeyring(keys, keys[0]); err != nil {
		return err
	}
	c.Transport, c.Keyring, c.Delegate, c.Events, c.Alive = config.GossipTransport, g.keyring, g, g, g
	c.TCPTimeout, c.Logger = 3*time.Second, slog.NewLogLogger(g.log.Handler(), slog.LevelDebug)
	if g.list, err = memberlist.Create(c); err != nil {
		return fmt.Errorf("listen for gossip on %s: %w", config.Gossip, err)
	}
	return nil
}

// useKeys makes the first key the one that encrypts, and forgets all but these.
func (g *gossip) useKeys(keys [][]byte) (err error) {
	for _, key := range keys {
		err = errors.Join(err, g.keyring.AddKey(key))
	}
	err = errors.Join(err, g.keyring.UseKey(keys[0]))
	for _, old := range slices.Clone(g.keyring.GetKeys()) {
		if !slices.ContainsFunc(keys, func(key []byte) bool { return slices.Equal(key, old) }) {
			err = errors.Join(err, g.keyring.RemoveKey(old))
		}
	}
	return err
}

func (g *gossip) Close() error {
	// Leaving only spares the others a wait, so it need not succeed.
	_ = g.list.Leave(leavePatience)
	return g.list.Shutdown()
}

func (g *gossip) contact(node string) contact {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.contacts[node]
}

// health reports whether a node seems alive, or else for how long it has not.
func (g *gossip) health(node string) (alive bool, deadFor time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	c := g.contacts[node]
	if c.alive {
		return true, 0
	}
	if c.since.IsZero() {
		// It has not been heard of since this node started, so the count starts now.
		c.since = time.Now()
		g.contacts[node] = c
	}
	return false, time.Since(c.since)
}

func (g *gossip) peerAddress(node string) string { return g.contact(node).peer }

// others returns the other nodes that seem alive.
func (g *gossip) others() []contact {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Values(g.contacts)), func(c contact) bool { return !c.alive || c.ID == g.self.ID })
}

func (g *gossip) note(node *memberlist.Node, alive bool) {
	c := contact{gossip: node.Address(), alive: alive}
	if json.Unmarshal(node.Meta, &c.card) != nil {
		return
	}
	fill(&c.PeerHost, node.Addr.String())
	c.peer = net.JoinHostPort(c.PeerHost, strconv.Itoa(c.PeerPort))

	g.mu.Lock()
	defer g.mu.Unlock()
	before, known := g.contacts[c.ID]
	if before.Boots > c.Boots {
		return
	}
	if c.since = before.since; before.alive != alive {
		c.since = time.Now()
	}
	g.contacts[c.ID] = c
	if known && before.alive != alive && c.ID != g.self.ID {
		g.log.Info("a node came or went", "node", c.Name, "alive", alive)
	}
}

// NotifyJoin implements [memberlist.EventDelegate].
func (g *gossip) NotifyJoin(node *memberlist.Node) { g.note(node, true) }

// NotifyUpdate implements [memberlist.EventDelegate].
func (g *gossip) NotifyUpdate(node *memberlist.Node) { g.note(node, true) }

// NotifyLeave implements [memberlist.EventDelegate].
func (g *gossip) NotifyLeave(node *memberlist.Node) { g.note(node, false) }

// NotifyAlive keeps out the nodes of another cluster that has the same secret.
func (g *gossip) NotifyAlive(node *memberlist.Node) error {
	var theirs card
	if err := json.Unmarshal(node.Meta, &theirs); err != nil {
		return err
	}
	if ours := g.cluster(); ours != "" && theirs.Cluster != "" && theirs.Cluster != ours {
		return fmt.Errorf("node %s belongs to cluster %s", theirs.Name, theirs.Cluster)
	}
	return nil
}

// NodeMeta implements [memberlist.Delegate].
func (g *gossip) NodeMeta(int) []byte {
	self := g.self
	self.Cluster = g.cluster()
	// A card has only plain strings and numbers.
	meta, _ := json.Marshal(self)
	return meta
}

// NotifyMsg implements [memberlist.Delegate]. Nothing but cards goes by gossip.
func (*gossip) NotifyMsg([]byte) {}

// GetBroadcasts implements [memberlist.Delegate].
func (*gossip) GetBroadcasts(int, int) [][]byte { return nil }

// LocalState implements [memberlist.Delegate].
func (*gossip) LocalState(bool) []byte { return nil }

// MergeRemoteState implements [memberlist.Delegate].
func (*gossip) MergeRemoteState([]byte, bool) {}
