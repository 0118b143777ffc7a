package peer

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"math/big"
	"net"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/synodsync/synod/internal/wait"
)

// Format is the version of the handshake, the frames and the calls in them.
const Format = 1

const (
	handshakeTimeout = 3 * time.Second
	keyPurpose       = "peer"
	maxHelloBytes    = 4 << 10
)

var errWrongSecret = errors.New("the other node has a different cluster secret")

type hello struct {
	Format  int    `json:"format"`
	Cluster string `json:"cluster"`
	From    string `json:"from"`
	To      string `json:"to"`
	Lane    Lane   `json:"lane"`
	Method  Method `json:"method"`
}

// tlsConfig trusts exactly the keys that the current secrets yield. Every node
// has the same ones, so there are no names, dates or chains to check.
func (n *Network) tlsConfig() (*tls.Config, error) {
	key := ed25519.NewKeyFromSeed(n.config.Secrets.Keys(keyPurpose)[0])
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	return &tls.Config{
		MinVersion:                  tls.VersionTLS13,
		Certificates:                []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}},
		ClientAuth:                  tls.RequireAnyClientCert,
		InsecureSkipVerify:          true, // VerifyConnection checks the key instead.
		SessionTicketsDisabled:      true,
		DynamicRecordSizingDisabled: true,
		VerifyConnection:            n.checkKey,
	}, nil
}

func (n *Network) checkKey(state tls.ConnectionState) error {
	theirs, _ := state.PeerCertificates[0].PublicKey.(ed25519.PublicKey)
	if !slices.ContainsFunc(n.config.Secrets.Keys(keyPurpose), func(seed []byte) bool { return theirs.Equal(ed25519.NewKeyFromSeed(seed).Public()) }) {
		return errWrongSecret
	}
	return nil
}

// closeOnceUntrusted ends a connection whose secret has been removed. A node that
// still belongs has dialled again by then, since its own secrets changed first.
func (n *Network) closeOnceUntrusted(ctx context.Context, conn tlsConn) {
	for checked := uint64(0); ctx.Err() == nil; wait.For(ctx, time.Second) {
		if generation := n.config.Secrets.Generation(); generation != checked {
			checked = generation
			if n.checkKey(conn.ConnectionState()) != nil {
				_ = conn.Close()
				return
			}
		}
	}
}

// secure runs a TLS handshake, and then greet, within one deadline.
func (n *Network) secure(ctx context.Context, raw net.Conn, side func(net.Conn, *tls.Config) *tls.Conn, greet func(net.Conn) error) (net.Conn, error) {
	config, err := n.tlsConfig()
	if err != nil {
		return nil, err
	}
	conn := side(raw, config)
	if err := raw.SetDeadline(time.Now().Add(handshakeTimeout)); err != nil {
		return nil, err
	}
	if err := conn.HandshakeContext(ctx); err != nil {
		return nil, err
	}
	if err := greet(conn); err != nil {
		return nil, err
	}
	return tlsConn{Conn: conn, raw: raw}, raw.SetDeadline(time.Time{})
}

// tlsConn closes at once. A TLS goodbye could wait on a peer that is gone.
type tlsConn struct {
	*tls.Conn
	raw net.Conn
}

func (c tlsConn) Close() error { return c.raw.Close() }

func (n *Network) dial(ctx context.Context, node string, lane Lane, method Method) (net.Conn, error) {
	address := n.config.Resolve(node)
	if address == "" {
		return nil, errors.New("its address is not known yet")
	}
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	raw, err := n.config.Dial(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	conn, err := n.secure(ctx, raw, tls.Client, func(conn net.Conn) error {
		greeting, err := json.Marshal(hello{Format: Format, Cluster: n.config.Cluster(), From: n.config.Node, To: node, Lane: lane, Method: method})
		if err != nil {
			return err
		}
		if err := WriteMessage(conn, greeting); err != nil {
			return err
		}
		_, err = ReadMessage(conn)
		return err
	})
	if err != nil {
		_ = raw.Close()
		return nil, fmt.Errorf("greet %s: %w", address, err)
	}
	return conn, nil
}

func (n *Network) accept(ctx context.Context, raw net.Conn) (net.Conn, hello, error) {
	var h hello
	conn, err := n.secure(ctx, raw, tls.Server, func(conn net.Conn) error {
		greeting, err := ReadMessage(conn)
		if err == nil {
			err = json.Unmarshal(greeting, &h)
		}
		if err == nil {
			err = n.checkHello(h)
		}
		if err != nil {
			return errors.Join(err, writeFrame(conn, frame{kind: kindError, payload: []byte(err.Error())}))
		}
		return WriteMessage(conn, nil)
	})
	if err == nil && h.Lane != laneStream {
		n.tasks.Go(func() { n.closeOnceUntrusted(ctx, conn.(tlsConn)) })
	}
	return conn, h, err
}

func (n *Network) checkHello(h hello) error {
	switch cluster := n.config.Cluster(); {
	case h.Format != Format:
		return fmt.Errorf("this node speaks peer format %d, not %d", Format, h.Format)
	case h.To != n.config.Node:
		if h.Cluster != "" {
			n.mistaken.Store(new(time.Now()))
		}
		return fmt.Errorf("this is node %s, not %s", n.config.Node, h.To)
	case h.Cluster != "" && cluster != "" && h.Cluster != cluster:
		return fmt.Errorf("this node is in cluster %s, not %s", cluster, h.Cluster)
	}
	return nil
}
