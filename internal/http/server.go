// Package http serves Synod's API on one node.
//
// Everything under /v1 needs a token, and every error is a [protocol.Problem].
// Bodies, replies and waits are bounded, so no client can hold up another.
package http

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/synodsync/synod/internal/auth"
	"github.com/synodsync/synod/internal/cluster"
)

const (
	headerTimeout = 10 * time.Second
	// bodyTimeout lets the largest body through at about half a megabit a second.
	bodyTimeout    = 60 * time.Second
	idleTimeout    = 2 * time.Minute
	retirePatience = 5 * time.Second
	maxHeaderBytes = 64 << 10
)

// Config describes a node's API.
type Config struct {
	Node   *cluster.Node
	Tokens *auth.Verifier
	// TLS, if set, switches to HTTPS.
	TLS *tls.Config
	Log *slog.Logger
}

// Server is a node's API. It speaks HTTP/1.1 and HTTP/2, with or without TLS.
type Server struct {
	node    *cluster.Node
	tokens  *auth.Verifier
	http    *http.Server
	metrics http.Handler
	memory  memory
	leaving atomic.Bool
	// stopping is closed when Shutdown begins, to end streams and long polls.
	stopping chan struct{}
}

// New returns a server that is not listening yet.
func New(config Config) *Server {
	s := &Server{node: config.Node, tokens: config.Tokens, metrics: config.Node.Metrics().Handler(), stopping: make(chan struct{})}
	s.http = &http.Server{
		Handler: s.handler(), TLSConfig: config.TLS, Protocols: new(http.Protocols),
		ReadHeaderTimeout: headerTimeout, ReadTimeout: bodyTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: maxHeaderBytes,
		HTTP2: &http.HTTP2Config{WriteByteTimeout: writePatience, SendPingTimeout: time.Minute},
		// Its messages are about clients' connections, which any stranger can spoil.
		ErrorLog: slog.NewLogLogger(config.Log.Handler(), slog.LevelDebug),
	}
	s.http.Handler = recovering(s.http.Handler, config.Log)
	s.http.Protocols.SetHTTP1(true)
	s.http.Protocols.SetHTTP2(true)
	s.http.Protocols.SetUnencryptedHTTP2(true)
	return s
}

// Serve answers on listener until Shutdown, and then returns nil.
func (s *Server) Serve(listener net.Listener) (err error) {
	if s.http.TLSConfig != nil {
		err = s.http.ServeTLS(listener, "", "")
	} else {
		err = s.http.Serve(listener)
	}
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

// Stop takes the node out of service without failing a request. It turns unready
// and hands over the groups that it leads, but serves on for delay, so that load
// balancers notice. Then it ends streams and finishes the requests under way.
func (s *Server) Stop(delay time.Duration) error {
	// Each connection now closes after its next reply, and not under a request.
	s.leaving.Store(true)
	noticed := time.After(delay)
	ctx, cancel := context.WithTimeout(context.Background(), delay+2*cluster.Patience)
	defer cancel()
	s.retire()
	<-noticed
	// A leader that had yet to hear of the stop may have handed over to this node.
	defer s.retire()
	return s.Shutdown(ctx)
}

func (s *Server) retire() {
	ctx, cancel := context.WithTimeout(context.Background(), retirePatience)
	defer cancel()
	s.node.Retire(ctx)
}

// Shutdown ends streams, and finishes the requests under way. Those left when
// the context ends are cut off.
func (s *Server) Shutdown(ctx context.Context) error {
	close(s.stopping)
	if s.http.Shutdown(ctx) != nil {
		return s.http.Close()
	}
	return nil
}
