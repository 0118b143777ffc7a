package peer

import (
	"context"
	"net"
	"time"
)

// streamPatience is how long a transfer may make no progress.
const streamPatience = 30 * time.Second

// Stream runs transfer on a new connection to a node, which is closed when the
// transfer returns or the context ends.
func (n *Network) Stream(ctx context.Context, node string, method Method, transfer func(net.Conn) error) error {
	conn, err := n.dial(ctx, node, laneStream, method)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	return transfer(patientConn{conn})
}

// patientConn gives each read and write a deadline of its own.
type patientConn struct{ net.Conn }

func (c patientConn) Read(p []byte) (int, error) {
	// This fails only on a closed connection, of which TLS may still hold the last bytes.
	_ = c.SetReadDeadline(time.Now().Add(streamPatience))
	return c.Conn.Read(p)
}

func (c patientConn) Write(p []byte) (int, error) {
	if err := c.SetWriteDeadline(time.Now().Add(streamPatience)); err != nil {
		return 0, err
	}
	return c.Conn.Write(p)
}
