package apps

import (
	"fmt"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

// stall opens a stream, and reads only the first byte of the reply.
func stall(t *testing.T, c *testcluster.Cluster, s subscription) {
	t.Helper()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(c.URLs()[s.node], "http://"))
	expect.Must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	expect.Must(t, conn.(*net.TCPConn).SetReadBuffer(4<<10))
	_, err = fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: synod\r\nAccept: text/event-stream\r\nAuthorization: Bearer %s\r\n\r\n", s.path, s.token)
	expect.Must(t, err)
	_, err = io.ReadFull(conn, make([]byte, 1))
	expect.Must(t, err)
}

// unrefused fails the test at a 429, which would pass once the readers are dropped.
func unrefused[T any](t *testing.T, send func() (T, error)) T {
	t.Helper()
	return must.Retry(t, func() (T, error) {
		reply, err := send()
		if testcluster.Code(err) == protocol.CodeOverloaded {
			t.Error(err)
		}
		return reply, err
	})
}

func TestStalledReadersHoldUpNobodyAndAreDropped(t *testing.T) {
	// Together their pages are more than all the memory that a node has for requests.
	const readers, records = 60, 60
	c := start(t, 1, nil)
	large := `{"text": "` + strings.Repeat("x", 200_000) + `"}`
	for i := range records {
		put(t, c.Client, 0, fmt.Sprint("notes/", i), large)
	}
	for range readers {
		stall(t, c, pages(c, 0, ""))
	}

	write := putting("notes/last", `{"text": "`+strings.Repeat("x", 1_000_000)+`"}`)
	unrefused(t, func() (any, error) { return testcluster.Call[any](t.Context(), c.Client, 0, write) })
	s := unrefused(t, func() (*stream, error) { return pages(c, 0, "").open(t.Context(), c) })
	expect.Equal(t, "records", len(s.through(t, records+1).Records), records+1)
	s.close()

	awaitWaiting(t, c, 0, 0)
}
