package tests

import (
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/synodsync/synod/internal/cluster"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

// tap passes the size of each read from a node's peers to a function, which may
// hold the data up, or break the connection by returning an error.
type tap struct {
	net.Listener
	onRead func(bytes int) error
}

type tappedConn struct {
	net.Conn
	onRead func(bytes int) error
}

func tapPeers(config *cluster.Config, onRead func(bytes int) error) {
	listen := config.Listen
	config.Listen = func(network, address string) (net.Listener, error) {
		listener, err := listen(network, address)
		return tap{listener, onRead}, err
	}
}

func (t tap) Accept() (net.Conn, error) {
	conn, err := t.Listener.Accept()
	return tappedConn{conn, t.onRead}, err
}

func (c tappedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if broken := c.onRead(n); broken != nil {
		return 0, broken
	}
	return n, err
}

func noise(bytes int) string {
	var text strings.Builder
	for text.Len() < bytes {
		text.WriteString(rand.Text())
	}
	return text.String()
}

// hasNote looks in the node's own replica, and so prompts it to nothing.
func hasNote(t *testing.T, c *testcluster.Cluster, node int, entity string) error {
	path := testcluster.SpacePath("s", "records", "notes", entity) + "?consistency=stale"
	_, err := testcluster.Call[protocol.Record](t.Context(), c.Client, node, testcluster.Request{Path: path})
	return err
}

func TestAFollowerThatGotHeartbeatsButNoEntriesCatchesUpUnaided(t *testing.T) {
	t.Parallel()
	// Neither a heartbeat nor a handshake is this large.
	const appendBytes = 3000
	var failures [3]atomic.Int64
	c := testcluster.Start(t, testcluster.Options{Shards: 1, Configure: func(node int, config *cluster.Config) {
		tapPeers(config, func(bytes int) error {
			if bytes > appendBytes && failures[node].Add(-1) >= 0 {
				return errors.New("injected loss of an append")
			}
			return nil
		})
	}})
	load := startLoad(t, c.Client, "busy")
	for _, count := range []int64{1, 20} {
		leader, entity := must.Leader(t, c.Client, "s"), fmt.Sprint("after ", count)
		follower := (leader + 1) % 3
		failures[follower].Store(count)
		for i := 0; failures[follower].Load() > 0; i++ {
			apply(t, c.Client, leader, "s", newNote(fmt.Sprint("large ", count, " ", i), noise(8*appendBytes)))
		}
		apply(t, c.Client, leader, "s", newNote(entity, "x"))
		must.Await(t, func() error { return hasNote(t, c, follower, entity) })
	}
	load.wantExactlyOnce(t)
}

// The network takes the whole snapshot off the leader's hands at once, and it then
// trickles in for longer than a leader keeps its log for a silent follower.
func TestASlowFollowerNeedsOneSnapshotUnderSteadyWrites(t *testing.T) {
	t.Parallel()
	const late, stateBytes, transferTime = 2, 600 << 10, 13 * time.Second
	var slowBytes atomic.Int64
	c := testcluster.Start(t, testcluster.Options{Shards: 1, LogLevel: slog.LevelDebug, Configure: func(node int, config *cluster.Config) {
		// An election would start the transfer again.
		config.LogBytes, config.ElectionTimeout = 2<<10, 3*time.Second
		tapPeers(config, func(bytes int) error {
			if node == late && bytes > 4<<10 && slowBytes.Add(-int64(bytes)) > 0 {
				time.Sleep(transferTime * time.Duration(bytes) / (stateBytes / 2))
			}
			return nil
		})
	}})
	expect.Must(t, c.Node(late).Crash())
	apply(t, c.Client, 0, "s", newNote("large", noise(stateBytes)))
	for i := range 40 {
		apply(t, c.Client, 0, "s", newNote(fmt.Sprint("early ", i), "x"))
	}
	must.AwaitTrim(t, c.Node(0), 20)
	must.AwaitTrim(t, c.Node(1), 20)

	slowBytes.Store(stateBytes / 2)
	expect.Must(t, c.Node(late).Start())
	installs := func() int { return strings.Count(c.Node(late).Log.String(), `"installed a snapshot" shard=0`) }
	written := 0
	must.Await(t, func() error {
		if written++; installs() == 0 {
			apply(t, c.Client, 0, "s", newNote(strconv.Itoa(written), "steady"))
			return errors.New("no snapshot has been installed")
		}
		return nil
	})
	apply(t, c.Client, 0, "s", newNote("last", "x"))
	must.Await(t, func() error { return hasNote(t, c, late, "last") })
	expect.Equal(t, "installs", installs(), 1)
}
