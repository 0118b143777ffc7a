// Package peer carries calls between the nodes of a cluster.
//
// A connection is mutual TLS under a key derived from the cluster secret, and
// its handshake names the cluster and both nodes, so a call never reaches a
// stranger who took over an address. A failed call says whether it may have
// arrived.
package peer

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/synodsync/synod/internal/secret"
	"github.com/synodsync/synod/internal/wait"
)

// ErrNotSent is wrapped by the error of a call that certainly did not arrive.
var ErrNotSent = errors.New("the node was not reached")

// Lane picks a connection. Calls on one lane never wait behind another's.
type Lane byte

// The lanes between two nodes.
const (
	LaneRaft Lane = iota
	LaneRequests
	// laneStream is a connection of its own for one bulk transfer.
	laneStream
)

// Method names what a call or a stream is for. Values are part of the protocol.
type Method byte

// The methods of all packages, listed together so that none is used twice.
const (
	MethodAppend Method = firstMethod + iota
	MethodVote
	MethodTimeoutNow
	MethodTerm
	MethodReadIndex
	MethodAnnounce
	MethodSnapshot
	MethodChecksum
	MethodFounding
	MethodForward
	MethodExport
	MethodOrphaned
)

// Handler answers a call. It runs on a goroutine of its own, and may keep request.
type Handler func(ctx context.Context, request []byte) ([]byte, error)

// StreamHandler serves a bulk transfer. The connection is closed when it returns.
type StreamHandler func(ctx context.Context, conn net.Conn) error

// Config describes a node's side of its connections.
type Config struct {
	Node string
	// Cluster returns the cluster's id, or "" until the node belongs to one.
	Cluster func() string
	// Resolve returns a node's current address, or "".
	Resolve func(node string) string
	Dial    func(ctx context.Context, network, address string) (net.Conn, error)
	Secrets *secret.Ring
	Log     *slog.Logger
}

// Network makes and answers a node's calls.
type Network struct {
	config   Config
	handlers map[Method]Handler
	streams  map[Method]StreamHandler
	hangUp   func(node string)

	// mistaken is when a member of some cluster last took this node for another.
	mistaken atomic.Pointer[time.Time]

	ctx    context.Context
	cancel context.CancelFunc
	tasks  sync.WaitGroup

	mu    sync.Mutex
	links map[linkKey]*link
}

// New returns a network that answers nothing until Serve.
func New(config Config) *Network {
	n := &Network{config: config, handlers: map[Method]Handler{}, streams: map[Method]StreamHandler{}, links: map[linkKey]*link{}}
	n.ctx, n.cancel = context.WithCancel(context.Background())
	return n
}

// Handle sets the handler of a method. It must be called before Serve.
func (n *Network) Handle(method Method, handler Handler) { n.handlers[method] = handler }

// HandleStream sets the handler of a transfer. It must be called before Serve.
func (n *Network) HandleStream(method Method, handler StreamHandler) { n.streams[method] = handler }

// HandleHangUp sets what to tell when a node's Raft connection to this one ends.
// It must be called before Serve, and tell must not block.
func (n *Network) HandleHangUp(tell func(node string)) { n.hangUp = tell }

// Serve starts answering on listener, which Close will close.
func (n *Network) Serve(listener net.Listener) {
	n.tasks.Go(func() {
		<-n.ctx.Done()
		_ = listener.Close()
	})
	n.tasks.Go(func() {
		for n.ctx.Err() == nil {
			raw, err := listener.Accept()
			if err != nil {
				// Running out of file descriptors passes, and closing ends the loop.
				wait.For(n.ctx, 50*time.Millisecond)
				continue
			}
			n.tasks.Go(func() { n.answer(raw) })
		}
	})
}

func (n *Network) answer(raw net.Conn) {
	ctx, cancel := context.WithCancel(n.ctx)
	defer cancel()
	defer raw.Close()
	keep := context.AfterFunc(ctx, func() { _ = raw.Close() })

	secure, hello, err := n.accept(ctx, raw)
	switch {
	case err != nil:
	case hello.Lane != laneStream:
		keep()
		n.serveCalls(ctx, newConn(secure, &n.tasks))
		if hello.Lane == LaneRaft && n.hangUp != nil && n.ctx.Err() == nil {
			n.hangUp(hello.From)
		}
	case n.streams[hello.Method] != nil:
		err = n.streams[hello.Method](ctx, patientConn{secure})
	}
	if err != nil {
		n.config.Log.Debug("peer connection failed", "from", raw.RemoteAddr().String(), "error", err)
	}
}

func (n *Network) serveCalls(ctx context.Context, c *conn) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var calls admission
	n.tasks.Go(func() {
		<-ctx.Done()
		sayGoodbye(c, &calls)
		c.close(net.ErrClosed)
	})
	c.receive(func(f frame) {
		calls.run(func() {
			reply := frame{id: f.id, kind: kindReply}
			var err error
			if handler := n.handlers[Method(f.kind)]; handler != nil {
				reply.payload, err = handler(ctx, f.payload)
			} else if f.kind != kindPing {
				err = fmt.Errorf("unknown method %d", f.kind)
			}
			if err != nil {
				reply.kind, reply.payload = kindError, []byte(err.Error())
			}
			// A goodbye must not follow a lost reply, so then the connection breaks.
			if err := c.send(ctx, reply); err != nil {
				c.close(err)
			}
		})
	})
}

// MistakenWithin reports whether a member of some cluster has lately called this
// address, with the right secret, for a node that was here before.
func (n *Network) MistakenWithin(d time.Duration) bool {
	last := n.mistaken.Load()
	return last != nil && time.Since(*last) < d
}

// Close ends all connections, and waits for the handlers.
func (n *Network) Close() {
	n.mu.Lock()
	n.cancel()
	n.mu.Unlock()
	n.tasks.Wait()
}
