package inprocess

import (
	"errors"
	"math/rand/v2"
	"net"
	"sync/atomic"
)

// lossOdds lets most handshakes through, which take a few reads.
const lossOdds = 12

var errDropped = errors.New("injected loss of a reply")

// lossyConn is the calling side of a connection, so all that it reads are replies
// to calls that the other node has carried out.
type lossyConn struct {
	net.Conn
	dropping *atomic.Bool
}

func (c lossyConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if c.dropping.Load() && rand.IntN(lossOdds) == 0 {
		return 0, errors.Join(errDropped, c.Close())
	}
	return n, err
}
