package operating

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/synodsync/synod/internal/cluster"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

// setFree returns once the nodes have noticed.
func setFree(t *testing.T, c *testcluster.Cluster, bytes uint64, nodes ...int) {
	t.Helper()
	for _, node := range nodes {
		c.Node(node).Disk.SetFree(bytes)
	}
	for _, node := range nodes {
		awaitMetric(t, c.Client, node, "synod_disk_free_bytes", func(v float64) bool { return v == float64(bytes) })
		awaitMetric(t, c.Client, node, "synod_disk_short", func(v float64) bool { return (v == 0) == (bytes == testcluster.Roomy) })
	}
}

// awaitWritable waits until every shard takes a write.
func awaitWritable(t *testing.T, c *testcluster.Client) {
	t.Helper()
	for _, space := range spaces {
		awaitWrite(t, c, put(space, "writable", 32))
	}
}

func TestFullDisksRefuseWritesServeReadsAndRecover(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{})
	want := fill(t, c.Client, 0, "a", 32)
	setFree(t, c, testcluster.Full, 0, 1, 2)
	for node := range 3 {
		write := put(spaces[node], "refused", 32)
		refused(t, c.Client, node, write, protocol.CodeDiskFull)
		must.Await(t, func() error {
			reply, err := c.Send(t.Context(), node, write)
			if err == nil && (reply.Status != http.StatusInsufficientStorage || reply.Header.Get("Retry-After") == "") {
				err = fmt.Errorf("got %d with %v", reply.Status, reply.Header)
			}
			return err
		})
		same(t, "records", want, records(t, c.Client, node))
	}

	// Electing leaders and making room both take entries in the log.
	for _, node := range c.Nodes() {
		expect.Must(t, node.PowerOff())
	}
	start(t, c, 0, 1, 2)
	same(t, "records after a restart", want, records(t, c.Client, 1))
	must.Call[any](t, c.Client, 2, testcluster.Request{Method: http.MethodDelete, Path: testcluster.SpacePath(spaces[0])})
	want[spaces[0]] = nil
	intact(t, c.Client, 0, want)

	setFree(t, c, testcluster.Roomy, 0, 1, 2)
	awaitWritable(t, c.Client)
	intact(t, c.Client, 1, records(t, c.Client, 2))
}

func TestOneFullDiskOfThreeStopsNothing(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Shards: 1})
	stream := follow(t, c.Client, 0, spaces[0])
	setFree(t, c, testcluster.Full, 0)
	awaitWritable(t, c.Client)

	// This is more than a full disk still takes.
	for i := range 16 {
		awaitWrite(t, c.Client, put(spaces[1], fmt.Sprint("large", i), 512<<10))
	}
	stopped := metric(t, c.Client, 0, `synod_shard_log_bytes{shard="0"}`)
	if all := metric(t, c.Client, 1, `synod_shard_log_bytes{shard="0"}`) + metric(t, c.Client, 2, `synod_shard_log_bytes{shard="0"}`); stopped >= all/2 {
		t.Fatalf("the full disk took %.0f bytes of log, and the others %.0f", stopped, all/2)
	}
	awaitWrite(t, c.Client, put(spaces[1], "small", 32))
	stream.keepsUp(t, c.Client, 1)
	want := records(t, c.Client, 1)
	same(t, "records through the full node", want, records(t, c.Client, 0))

	setFree(t, c, testcluster.Roomy, 0)
	intact(t, c.Client, 0, want)
	stream.keepsUp(t, c.Client, 1)
}

// awaitWrite also waits out a 507, which a full node gives until it has handed over.
func awaitWrite(t *testing.T, c *testcluster.Client, write testcluster.Request) {
	t.Helper()
	must.Await(t, func() error {
		_, err := testcluster.Call[protocol.Result](t.Context(), c, 0, write)
		return err
	})
}

func TestADiskThatFillsMidSnapshotLosesNothing(t *testing.T) {
	t.Parallel()
	var c *testcluster.Cluster
	var filling sync.Once
	fillWhileStaging := errorfs.InjectorFunc(func(op errorfs.Op) error {
		if op.Kind == errorfs.OpFileWrite && strings.Contains(op.Path, "staging") {
			filling.Do(func() { c.Node(2).Disk.SetFree(0) })
		}
		return nil
	})
	c = testcluster.Start(t, testcluster.Options{Shards: 1, Configure: func(node int, config *cluster.Config) {
		if config.LogBytes = 16 << 10; node == 2 {
			config.FS = errorfs.Wrap(config.FS, fillWhileStaging)
		}
	}})
	expect.Must(t, c.Node(2).Stop())
	want := fill(t, c.Client, 0, "a", 64<<10)
	for node := range 2 {
		awaitMetric(t, c.Client, node, `synod_shard_log_bytes{shard="0"}`, func(v float64) bool { return v < 256<<10 })
	}

	expect.Must(t, c.Node(2).Start())
	must.AwaitLog(t, &c.Node(2).Log, "a snapshot did not arrive whole", 1)
	same(t, "records through the full node", want, records(t, c.Client, 2))
	expect.Must(t, c.Node(2).PowerOff())
	c.Node(2).Disk.SetFree(testcluster.Roomy)
	start(t, c, 2)
	intact(t, c.Client, 2, want)
}
