package peer

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"
)

const (
	// redialDelay keeps callers from dialling a dead node all at once.
	redialDelay = 25 * time.Millisecond
	// A connection with calls waiting is pinged at each tick of silence, and
	// given up after silentTicks of them.
	pingTick    = 500 * time.Millisecond
	silentTicks = 6
)

var (
	errSilent  = errors.New("the node has stopped answering")
	errGoodbye = errors.New("the node is stopping")
)

type linkKey struct {
	node string
	lane Lane
}

// link is one attempt to connect to a node, and the calls that wait on it.
type link struct {
	// ready is closed once conn or err is set.
	ready  chan struct{}
	conn   *conn
	err    error
	failed time.Time
	// secrets is the generation of the secrets with which it was dialled.
	secrets uint64

	mu      sync.Mutex
	lastID  uint32
	waiting map[uint32]chan frame
}

// Call sends a request to a node, and waits for its reply. It gives up early if
// abort, which may be nil, is closed. An error that does not wrap ErrNotSent
// leaves open whether the request was handled.
func (n *Network) Call(ctx context.Context, node string, lane Lane, method Method, request []byte, abort <-chan struct{}) ([]byte, error) {
	l, err := n.connect(ctx, linkKey{node, lane}, abort)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotSent, err)
	}
	id, replied := l.expect()
	if err := l.conn.send(ctx, frame{id: id, kind: byte(method), payload: request}); err != nil {
		l.forget(id)
		return nil, fmt.Errorf("%w: %w", ErrNotSent, err)
	}
	select {
	case f := <-replied:
		return f.result()
	case <-ctx.Done():
		err = ctx.Err()
	case <-abort:
		err = context.Canceled
	}
	l.forget(id)
	return nil, err
}

func (n *Network) connect(ctx context.Context, key linkKey, abort <-chan struct{}) (*link, error) {
	n.mu.Lock()
	l := n.links[key]
	if n.ctx.Err() != nil {
		n.mu.Unlock()
		return nil, net.ErrClosed
	}
	if secrets := n.config.Secrets.Generation(); l == nil || l.spent() || l.secrets != secrets {
		l = &link{ready: make(chan struct{}), waiting: map[uint32]chan frame{}, secrets: secrets}
		n.links[key] = l
		n.tasks.Go(func() { n.run(l, key) })
	}
	n.mu.Unlock()
	if !l.isReady() {
		select {
		case <-l.ready:
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-abort:
			return nil, context.Canceled
		}
	}
	return l, l.err
}

func (l *link) isReady() bool {
	select {
	case <-l.ready:
		return true
	default:
		return false
	}
}

func (l *link) spent() bool {
	switch {
	case !l.isReady():
		return false
	case l.err != nil:
		return time.Since(l.failed) >= redialDelay
	default:
		return l.conn.isClosed()
	}
}

func (n *Network) run(l *link, key linkKey) {
	secure, err := n.dial(n.ctx, key.node, key.lane, 0)
	if err != nil {
		l.err, l.failed = err, time.Now()
		close(l.ready)
		return
	}
	l.conn = newConn(secure, &n.tasks)
	close(l.ready)
	n.tasks.Go(func() { n.watch(l) })
	var last frame
	l.conn.receive(func(f frame) {
		if f.kind == kindGoodbye {
			last = f
			l.conn.close(errGoodbye)
		} else if replied := l.forget(f.id); replied != nil {
			replied <- f
		}
	})

	// The connection is closed, so a call that is not listed yet cannot be sent.
	if last.kind != kindGoodbye {
		last = frame{kind: kindError, payload: []byte("the connection broke: " + l.conn.err.Error())}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for id, replied := range l.waiting {
		replied <- last
		delete(l.waiting, id)
	}
}

// watch closes a connection that has gone silent, as one across a partition does,
// or that was dialled with older secrets and has finished its calls.
func (n *Network) watch(l *link) {
	ticker := time.NewTicker(pingTick)
	defer ticker.Stop()
	for silent := 0; silent < silentTicks; {
		select {
		case <-ticker.C:
		case <-l.conn.closed:
			return
		case <-n.ctx.Done():
			l.conn.close(net.ErrClosed)
			return
		}
		if l.secrets != n.config.Secrets.Generation() && l.retire() {
			return
		}
		// Once a ping is out, only an answer ends the count: callers may give up first.
		if l.conn.heard.Swap(false) || silent == 0 && l.idle() {
			silent = 0
			continue
		}
		silent++
		l.conn.enqueue(frame{kind: kindPing})
	}
	l.conn.close(errSilent)
}

// retire closes the connection if no call waits, and reports whether it did. A
// call that comes later then fails as not sent.
func (l *link) retire() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.waiting) == 0 {
		l.conn.close(net.ErrClosed)
	}
	return len(l.waiting) == 0
}

func (l *link) idle() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.waiting) == 0
}

// expect returns a new call's id, which is never a ping's 0, and where its reply will go.
func (l *link) expect() (uint32, chan frame) {
	replied := make(chan frame, 1)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lastID = max(l.lastID+1, 1)
	l.waiting[l.lastID] = replied
	return l.lastID, replied
}

func (l *link) forget(id uint32) chan frame {
	l.mu.Lock()
	defer l.mu.Unlock()
	replied := l.waiting[id]
	delete(l.waiting, id)
	return replied
}
