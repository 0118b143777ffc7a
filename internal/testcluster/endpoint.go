package testcluster

import (
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"time"
)

// A connection holds at most this much in each direction while its link is cut.
const (
	chunkBytes = 32 << 10
	maxChunks  = 128
)

var errRefused = errors.New("connection refused")

// endpoint is one run's place on the network. Nothing leaves it after life ends.
type endpoint struct {
	network *Network
	node    int
	life    context.Context
}

// dial reaches only this cluster's own ports. Both directions of a connection
// pass through the dialling side, which is where faults are applied.
func (e *endpoint) dial(ctx context.Context, network, address string) (net.Conn, error) {
	l := e.network.listenerAt(address)
	if l == nil || e.life.Err() != nil {
		return nil, errRefused
	}
	out := direction{e.node, l.node}
	for _, d := range []direction{out, out.reversed()} {
		if err := e.network.cross(ctx, d, time.Now()); err != nil {
			return nil, err
		}
	}
	// The address may have changed hands while the link was cut.
	if now := e.network.listenerAt(address); now.node != l.node || now.open.Err() != nil {
		return nil, errRefused
	}
	far, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	conn, near := net.Pipe()
	go e.network.relay(near, far, out)
	go e.network.relay(far, near, out.reversed())
	return e.own(conn), nil
}

// chunk is what one read returned. The last of a connection has no data.
type chunk struct {
	data []byte
	sent time.Time
}

// relay carries one direction of a connection, and at last the news of its end.
func (n *Network) relay(from, to net.Conn, d direction) {
	chunks := make(chan chunk, maxChunks)
	go readChunks(from, chunks)
	var err error
	for c := range chunks {
		// After an error, reading on keeps the sender from blocking.
		if err == nil {
			err = n.cross(n.open, d, c.sent)
		}
		if err == nil && c.data != nil {
			_, err = to.Write(c.data)
		}
	}
	_ = to.Close()
}

func readChunks(from io.Reader, chunks chan<- chunk) {
	defer close(chunks)
	for buffer := make([]byte, chunkBytes); ; {
		size, err := from.Read(buffer)
		if size > 0 {
			chunks <- chunk{slices.Clone(buffer[:size]), time.Now()}
		}
		if err != nil {
			chunks <- chunk{sent: time.Now()}
			return
		}
	}
}

// own ties a connection to the run's life.
func (e *endpoint) own(conn net.Conn) net.Conn {
	return &mortalConn{Conn: conn, life: e.life, untie: context.AfterFunc(e.life, func() { _ = conn.Close() })}
}

type mortalConn struct {
	net.Conn
	life  context.Context
	untie func() bool
}

func (c *mortalConn) Write(p []byte) (int, error) { return mortalWriter{c.Conn, c.life}.Write(p) }

func (c *mortalConn) Close() error {
	c.untie()
	return c.Conn.Close()
}

// CloseWrite lets an HTTP server finish a reply to a request that it has not read.
func (c *mortalConn) CloseWrite() error {
	if tcp, ok := c.Conn.(*net.TCPConn); ok {
		return tcp.CloseWrite()
	}
	return errors.ErrUnsupported
}

// mortalWriter fails from the very moment that life ends.
type mortalWriter struct {
	to   io.Writer
	life context.Context
}

func (w mortalWriter) Write(p []byte) (int, error) {
	if w.life.Err() != nil {
		return 0, net.ErrClosed
	}
	return w.to.Write(p)
}
