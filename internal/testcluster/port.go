package testcluster

import (
	"context"
	"errors"
	"net"
	"sync/atomic"

	"github.com/hashicorp/memberlist"
)

// maxWaitingPackets stands for a UDP socket's buffer.
const maxWaitingPackets = 256

// port is a socket that outlasts the runs which listen on it.
type port struct {
	socket net.Listener
	tenant atomic.Pointer[listener]
}

func openPort() (*port, error) {
	socket, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &port{socket: socket}
	go p.accept()
	return p, nil
}

func (p *port) address() string { return p.socket.Addr().String() }

func (p *port) accept() {
	for {
		conn, err := p.socket.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err == nil && !p.tenant.Load().offer(conn) {
			_ = conn.Close()
		}
	}
}

// listener is one run's use of a port.
type listener struct {
	*endpoint
	address net.Addr
	conns   chan net.Conn
	packets chan *memberlist.Packet
	open    context.Context
	shut    context.CancelFunc
}

func (p *port) listen(e *endpoint) *listener {
	l := &listener{endpoint: e, address: p.socket.Addr(), conns: make(chan net.Conn), packets: make(chan *memberlist.Packet, maxWaitingPackets)}
	l.open, l.shut = context.WithCancel(e.life)
	p.tenant.Store(l)
	return l
}

// offer reports whether the listener, which may be nil, took the connection.
func (l *listener) offer(conn net.Conn) bool {
	if l == nil {
		return false
	}
	select {
	case l.conns <- l.own(conn):
		return true
	case <-l.open.Done():
		return false
	}
}

func (l *listener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.open.Done():
		return nil, net.ErrClosed
	}
}

func (l *listener) Addr() net.Addr { return l.address }

func (l *listener) Close() error {
	l.shut()
	return nil
}
