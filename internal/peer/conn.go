package peer

import (
	"bufio"
	"context"
	"net"
	"runtime"
	"sync"
	"sync/atomic"
)

const (
	// Senders wait while this much is queued on a connection.
	maxQueuedBytes = 4 << 20
	// A write buffer that a burst grew past this is let go.
	keptBufferBytes = 256 << 10
	// A write smaller than this gives other senders one chance to join it.
	smallWriteBytes = 4 << 10
)

// conn sends and receives frames. Frames that wait go out in one write.
type conn struct {
	net net.Conn
	// heard is set whenever bytes arrive.
	heard atomic.Bool

	mu     sync.Mutex
	queued []byte
	// drained, if a sender waits for room, is closed when the queue is taken.
	drained chan struct{}
	wake    chan struct{}

	closeOnce sync.Once
	closed    chan struct{}
	err       error
}

func newConn(secure net.Conn, tasks *sync.WaitGroup) *conn {
	c := &conn{net: secure, wake: make(chan struct{}, 1), closed: make(chan struct{})}
	tasks.Go(c.flush)
	return c
}

func (c *conn) close(err error) {
	c.closeOnce.Do(func() {
		c.err = err
		close(c.closed)
		_ = c.net.Close()
	})
}

func (c *conn) isClosed() bool {
	select {
	case <-c.closed:
		return true
	default:
		return false
	}
}

// send queues a frame. If it returns an error, the frame was not queued.
func (c *conn) send(ctx context.Context, f frame) error {
	for !c.isClosed() {
		drained := c.enqueue(f)
		if drained == nil {
			return nil
		}
		select {
		case <-drained:
		case <-c.closed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return c.err
}

// enqueue returns nil if it queued the frame, or else a channel to wait on.
func (c *conn) enqueue(f frame) <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.queued) >= maxQueuedBytes {
		if c.drained == nil {
			c.drained = make(chan struct{})
		}
		return c.drained
	}
	if len(c.queued) == 0 {
		select {
		case c.wake <- struct{}{}:
		default:
		}
	}
	c.queued = f.appendTo(c.queued)
	return nil
}

func (c *conn) flush() {
	var spare []byte
	for {
		select {
		case <-c.wake:
		case <-c.closed:
			return
		}
		out := c.take(spare)
		if _, err := c.net.Write(out); err != nil {
			c.close(err)
			return
		}
		if spare = nil; cap(out) <= keptBufferBytes {
			spare = out[:0]
		}
	}
}

func (c *conn) take(spare []byte) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.queued) < smallWriteBytes {
		c.mu.Unlock()
		runtime.Gosched()
		c.mu.Lock()
	}
	out := c.queued
	c.queued = spare
	if c.drained != nil {
		close(c.drained)
		c.drained = nil
	}
	return out
}

// receive passes each frame to handle, until the connection ends.
func (c *conn) receive(handle func(frame)) {
	in := bufio.NewReaderSize(c, 32<<10)
	var header [frameHeaderBytes]byte
	for {
		f, err := readFrame(in, &header, maxPayloadBytes)
		if err != nil {
			c.close(err)
			return
		}
		handle(f)
	}
}

func (c *conn) Read(p []byte) (int, error) {
	n, err := c.net.Read(p)
	c.heard.Store(true)
	return n, err
}
