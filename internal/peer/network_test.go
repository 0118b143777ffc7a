package peer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/synodsync/synod/internal/secret"
	"github.com/synodsync/synod/internal/wait"
)

const patience = time.Minute

// pair is a caller, and a callee that it knows as "b".
type pair struct {
	caller, callee *Network
	handled        atomic.Int64
	// conn is the caller's latest connection.
	conn atomic.Pointer[muteConn]
}

// muteConn drops what is written once it is muted, as a partition does.
type muteConn struct {
	net.Conn
	muted atomic.Bool
}

func (c *muteConn) Write(p []byte) (int, error) {
	if c.muted.Load() {
		return len(p), nil
	}
	return c.Conn.Write(p)
}

func echo(_ context.Context, request []byte) ([]byte, error) { return request, nil }

func inCluster(id string) func() string { return func() string { return id } }

// newPair lets adjust, which may be nil, change either side's settings.
func newPair(t *testing.T, handler Handler, adjust func(caller, callee *Config)) *pair {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	p := new(pair)
	callee := Config{Node: "b", Cluster: inCluster("c"), Secrets: secret.Of("shared"), Log: slog.New(slog.DiscardHandler)}
	caller := callee
	caller.Node, caller.Resolve = "a", func(string) string { return listener.Addr().String() }
	caller.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		raw, err := new(net.Dialer).DialContext(ctx, network, address)
		conn := &muteConn{Conn: raw}
		p.conn.Store(conn)
		return conn, err
	}
	if adjust != nil {
		adjust(&caller, &callee)
	}
	p.caller, p.callee = New(caller), New(callee)
	p.callee.Handle(MethodTerm, echo)
	p.callee.Handle(MethodForward, func(ctx context.Context, request []byte) ([]byte, error) {
		p.handled.Add(1)
		return handler(ctx, request)
	})
	p.callee.HandleStream(MethodSnapshot, func(_ context.Context, conn net.Conn) error {
		_, err := io.Copy(conn, conn)
		return err
	})
	p.callee.Serve(listener)
	t.Cleanup(p.callee.Close)
	t.Cleanup(p.caller.Close)
	return p
}

func (p *pair) call(ctx context.Context, method Method, request string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	reply, err := p.caller.Call(ctx, "b", LaneRequests, method, []byte(request), nil)
	return string(reply), err
}

// connect waits for a connection that works, since a handshake can time out on a busy machine.
func (p *pair) connect(t *testing.T) {
	t.Helper()
	for deadline := time.Now().Add(patience); ; wait.For(t.Context(), redialDelay) {
		if _, err := p.call(t.Context(), MethodTerm, ""); err == nil {
			return
		} else if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

func wantUnknown(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || errors.Is(err, ErrNotSent) || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an unknown outcome about %q", err, text)
	}
}

func TestEachCallGetsItsOwnReply(t *testing.T) {
	t.Parallel()
	p := newPair(t, echo, nil)
	p.connect(t)
	var calls sync.WaitGroup
	// Together they are well past what a connection queues.
	for i := range 64 {
		calls.Go(func() {
			request := strings.Repeat(fmt.Sprint(i, " "), i*i*50)
			if reply, err := p.call(t.Context(), MethodForward, request); err != nil || reply != request {
				t.Errorf("call %d got %d bytes for %d, and %v", i, len(reply), len(request), err)
			}
		})
	}
	calls.Wait()
}

func TestTheHandshakeKeepsStrangersOut(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		name    string
		adjust  func(caller, callee *Config)
		refusal string
	}{
		{"another secret", func(_, callee *Config) { callee.Secrets = secret.Of("other") }, errWrongSecret.Error()},
		{"a caller that signs with an unknown secret", func(caller, _ *Config) { caller.Secrets = secret.Of("other", "shared") }, "greet"},
		{"another node at the address", func(_, callee *Config) { callee.Node = "z" }, "this is node z, not b"},
		{"another cluster", func(_, callee *Config) { callee.Cluster = inCluster("d") }, "in cluster d, not c"},
		{"no address", func(caller, _ *Config) { caller.Resolve = func(string) string { return "" } }, "not known"},
	} {
		p := newPair(t, echo, test.adjust)
		_, err := p.call(t.Context(), MethodForward, "x")
		if !errors.Is(err, ErrNotSent) || !strings.Contains(err.Error(), test.refusal) || p.handled.Load() != 0 {
			t.Errorf("%s: got %v and %d calls handled, want it not sent for %q", test.name, err, p.handled.Load(), test.refusal)
		}
	}
}

func TestTheHandshakeAdmitsNewcomersAndRotatedSecrets(t *testing.T) {
	t.Parallel()
	newPair(t, echo, func(caller, _ *Config) { caller.Cluster = inCluster("") }).connect(t)
	newPair(t, echo, func(caller, callee *Config) {
		caller.Secrets, callee.Secrets = secret.Of("new", "old"), secret.Of("old", "new")
	}).connect(t)
}

func TestAnotherFormatIsRefused(t *testing.T) {
	t.Parallel()
	n := New(Config{Node: "b", Cluster: inCluster("c")})
	defer n.Close()
	if err := n.checkHello(hello{Format: Format + 1, To: "b"}); err == nil || !strings.Contains(err.Error(), "format") {
		t.Errorf("got %v", err)
	}
}

func TestACallThatMayHaveArrivedIsNeverReportedAsNotSent(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(*pair, context.CancelFunc){
		"the connection broke": func(p *pair, _ context.CancelFunc) { _ = p.conn.Load().Close() },
		"context canceled":     func(_ *pair, giveUp context.CancelFunc) { giveUp() },
		errSilent.Error():      func(p *pair, _ context.CancelFunc) { p.conn.Load().muted.Store(true) },
		"cut short":            func(p *pair, _ context.CancelFunc) { p.callee.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			arrived := make(chan struct{})
			p := newPair(t, func(ctx context.Context, _ []byte) ([]byte, error) {
				close(arrived)
				<-ctx.Done()
				return nil, errors.New("cut short")
			}, nil)
			p.connect(t)
			ctx, giveUp := context.WithCancel(t.Context())
			defer giveUp()
			go func() {
				<-arrived
				spoil(p, giveUp)
			}()
			_, err := p.call(ctx, MethodForward, "x")
			wantUnknown(t, err, name)
		})
	}
}

func TestASilentPeerIsDialledAgain(t *testing.T) {
	t.Parallel()
	p := newPair(t, echo, nil)
	p.connect(t)
	p.conn.Load().muted.Store(true)
	_, err := p.call(t.Context(), MethodForward, "x")
	wantUnknown(t, err, errSilent.Error())
	p.connect(t)
}

func TestASlowHandlerIsNotASilentPeer(t *testing.T) {
	t.Parallel()
	p := newPair(t, func(ctx context.Context, request []byte) ([]byte, error) {
		wait.For(ctx, (silentTicks+2)*pingTick)
		return request, nil
	}, nil)
	p.connect(t)
	if reply, err := p.call(t.Context(), MethodForward, "x"); reply != "x" || err != nil {
		t.Errorf("got %q and %v", reply, err)
	}
}

func TestClosingNeverCallsAHandledCallNotSent(t *testing.T) {
	t.Parallel()
	busy, enough := make(chan struct{}), new(atomic.Int64)
	p := newPair(t, func(context.Context, []byte) ([]byte, error) {
		if enough.Add(1) == 200 {
			close(busy)
		}
		return nil, nil
	}, nil)
	p.connect(t)
	var calls sync.WaitGroup
	var answered, unknown atomic.Int64
	for range 16 {
		calls.Go(func() {
			_, err := p.call(t.Context(), MethodForward, "x")
			for ; err == nil; _, err = p.call(t.Context(), MethodForward, "x") {
				answered.Add(1)
			}
			if !errors.Is(err, ErrNotSent) {
				unknown.Add(1)
			}
		})
	}
	<-busy
	p.callee.Close()
	calls.Wait()
	// A caller too slow to hear the goodbye may be in doubt, but never misled.
	if handled := p.handled.Load(); handled < answered.Load() || handled > answered.Load()+unknown.Load() {
		t.Errorf("%d calls were handled, but %d answered and %d unknown", handled, answered.Load(), unknown.Load())
	}
}

func TestAnUnknownMethodIsAnError(t *testing.T) {
	t.Parallel()
	p := newPair(t, echo, nil)
	p.connect(t)
	_, err := p.call(t.Context(), 255, "")
	wantUnknown(t, err, "unknown method 255")
}

func TestAStreamCarriesMessagesAndEndsWithItsContext(t *testing.T) {
	t.Parallel()
	p := newPair(t, echo, nil)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := p.caller.Stream(ctx, "b", MethodSnapshot, func(conn net.Conn) error {
		if err := WriteMessage(conn, []byte("offer")); err != nil {
			return err
		}
		if reply, err := ReadMessage(conn); err != nil || !bytes.Equal(reply, []byte("offer")) {
			t.Errorf("got %q and %v", reply, err)
		}
		cancel()
		_, err := ReadMessage(conn)
		return err
	})
	if !errors.Is(err, net.ErrClosed) {
		t.Errorf("got %v, want a closed connection", err)
	}
}
