package testcluster

import (
	"context"
	"errors"
	"sync"
	"time"
)

// Network carries the nodes' peer connections and gossip. Its faults are silent,
// as real ones are: packets vanish, and a connection's bytes wait for the link to
// heal. They last across restarts, and never touch a client's requests.
type Network struct {
	open context.Context
	shut context.CancelFunc

	mu    sync.Mutex
	ports map[string]*port
	links map[direction]link
	// changed is closed, and replaced, whenever a link changes.
	changed chan struct{}
}

type direction struct{ from, to int }

func (d direction) reversed() direction { return direction{d.to, d.from} }

type link struct {
	cut   bool
	delay time.Duration
}

func newNetwork() *Network {
	n := &Network{ports: map[string]*port{}, links: map[direction]link{}, changed: make(chan struct{})}
	n.open, n.shut = context.WithCancel(context.Background())
	return n
}

// Cut stops all traffic between two nodes.
func (n *Network) Cut(a, b int) {
	n.CutOneWay(a, b)
	n.CutOneWay(b, a)
}

// CutOneWay stops what one node sends to another. Neither can open a new
// connection to the other, since that takes both directions.
func (n *Network) CutOneWay(from, to int) {
	n.change(func() { n.links[direction{from, to}] = link{cut: true} })
}

// Delay makes what one node sends to another arrive late. It replaces a cut.
func (n *Network) Delay(from, to int, delay time.Duration) {
	n.change(func() { n.links[direction{from, to}] = link{delay: delay} })
}

// Heal ends all cuts and delays.
func (n *Network) Heal() { n.change(func() { clear(n.links) }) }

func (n *Network) change(edit func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	edit()
	close(n.changed)
	n.changed = make(chan struct{})
}

func (n *Network) link(d direction) (link, <-chan struct{}) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.links[d], n.changed
}

// cross waits until something sent at that time has arrived, or the context ends.
func (n *Network) cross(ctx context.Context, d direction, sent time.Time) error {
	for {
		var due <-chan time.Time
		link, changed := n.link(d)
		if !link.cut {
			left := link.delay - time.Since(sent)
			if left <= 0 {
				return nil
			}
			due = time.After(left)
		}
		select {
		case <-due:
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// addresses are the ports of one node.
type addresses struct{ http, peer, gossip *port }

func (n *Network) newAddresses() (*addresses, error) {
	var at addresses
	var errs [3]error
	at.http, errs[0] = n.newPort()
	at.peer, errs[1] = n.newPort()
	at.gossip, errs[2] = n.newPort()
	return &at, errors.Join(errs[:]...)
}

func (n *Network) newPort() (*port, error) {
	p, err := openPort()
	if err != nil {
		return nil, err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.ports[p.address()] = p
	return p, nil
}

// listenerAt returns the latest listener at an address, open or not, or nil.
func (n *Network) listenerAt(address string) *listener {
	n.mu.Lock()
	defer n.mu.Unlock()
	if p := n.ports[address]; p != nil {
		return p.tenant.Load()
	}
	return nil
}

func (n *Network) closePorts() {
	n.shut()
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, p := range n.ports {
		_ = p.socket.Close()
	}
}
