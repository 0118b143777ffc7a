package tests

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/synodsync/synod/internal/cluster"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

func TestOneFounderAlone(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Nodes: 1, Configure: func(_ int, config *cluster.Config) { config.Founders, config.Join = nil, nil }})
	id := status(t, c.Client, 0).ID
	apply(t, c.Client, 0, "s", newNote("n", "kept"))
	expect.Must(t, c.Node(0).PowerOff(), c.Node(0).Start())
	wantTitle(t, c.Client, 0, "s", "n", "kept")
	wantService(t, c.Client, "alone", 0)
	expect.Equal(t, "the cluster's id", status(t, c.Client, 0).ID, id)
	expect.Must(t, c.Verify(t.Context(), 0))
}

func TestFiveFoundersServeShardsThatTheyDoNotHold(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Nodes: 5, Shards: 5})
	held := map[string]int{}
	for _, shard := range status(t, c.Client, 0).Shards {
		expect.Equal(t, "voters", len(shard.Voters), 3)
		for _, name := range shard.Voters {
			held[name]++
		}
	}
	expect.Equal(t, "replicas by node", held, map[string]int{"n1": 3, "n2": 3, "n3": 3, "n4": 3, "n5": 3})
	wantService(t, c.Client, "five", 0, 1, 2, 3, 4)
	expect.Must(t, c.Verify(t.Context(), 4))

	stranger := strangerTo(t, c.Client, "s")
	apply(t, c.Client, stranger, "s", newNote("n", "before"))
	c.Isolate(must.Leader(t, c.Client, "s"))
	apply(t, c.Client, stranger, "s", retitle("n", "after"))
	wantTitle(t, c.Client, stranger, "s", "n", "after")
}

// strangerTo returns a node that holds no replica of a space's shard.
func strangerTo(t *testing.T, c *testcluster.Client, space string) (node int) {
	t.Helper()
	shard := must.Retry(t, func() (protocol.Shard, error) { return c.Locate(t.Context(), 0, space) })
	for slices.Contains(shard.Voters, testcluster.Name(node)) {
		node++
	}
	return node
}

func TestALongPollWakesOnANodeThatHoldsNoReplica(t *testing.T) {
	t.Parallel()
	c, ctx := testcluster.Start(t, testcluster.Options{Nodes: 4, Shards: 1}), t.Context()
	stranger, polled := strangerTo(t, c.Client, "s"), make(chan error, 1)
	go func() {
		page, err := testcluster.Retry(ctx, func() (protocol.Page, error) {
			return testcluster.Call[protocol.Page](ctx, c.Client, stranger, testcluster.Request{Path: "/v1/spaces/s/pull?cursor=0&wait=40"})
		})
		if err == nil && len(page.Commits) != 1 {
			err = fmt.Errorf("the poll ended with %+v", page)
		}
		polled <- err
	}()
	expect.Must(t, c.Verify(ctx, 0))
	apply(t, c.Client, 0, "s", newNote("n", "news"))
	expect.Must(t, <-polled)
}

func TestANodeJoinsLater(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{})
	apply(t, c.Client, 0, "s", newNote("n", "from before"))
	newcomer, err := c.Add()
	expect.Must(t, err)
	expect.Must(t, newcomer.Start(), c.AwaitReady(t.Context()))
	wantTitle(t, c.Client, newcomer.Index, "s", "n", "from before")
	wantService(t, c.Client, "joined", 3, 0)
	awaitStates(t, c.Client, 0, "n1 alive", "n2 alive", "n3 alive", "n4 alive")
	expect.Equal(t, "the cluster's id", status(t, c.Client, newcomer.Index).ID, status(t, c.Client, 0).ID)

	expect.Must(t, newcomer.PowerOff(), newcomer.Start())
	wantService(t, c.Client, "restarted", 3, 0)
	expect.Must(t, c.Verify(t.Context(), newcomer.Index))
	expect.Must(t, newcomer.Stop())
	awaitStates(t, c.Client, 0, "n1 alive", "n2 alive", "n3 alive", "n4 dead")
}

func awaitStates(t *testing.T, c *testcluster.Client, node int, want ...string) {
	t.Helper()
	must.Await(t, func() error {
		var got []string
		for _, member := range status(t, c, node).Nodes {
			got = append(got, member.Name+" "+string(member.State))
		}
		if !slices.Equal(got, want) {
			return fmt.Errorf("the nodes are %v, not %v", got, want)
		}
		return nil
	})
}

func TestAWipedFirstFounderThatIsCutOffWaits(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{})
	id, first := status(t, c.Client, 0).ID, c.Node(0)
	apply(t, c.Client, 0, "s", newNote("n", "kept"))
	expect.Must(t, first.Wipe())
	c.Isolate(first.Index)
	expect.Must(t, first.Start())

	must.AwaitLog(t, &first.Log, "founder n2 to appear", 1)
	_, err := c.Push(t.Context(), first.Index, "s", newNote("lost", "x"))
	refused(t, "a push", err, protocol.CodeUnavailable)
	wantService(t, c.Client, "meanwhile", 1, 2)

	c.Heal()
	wantTitle(t, c.Client, first.Index, "s", "n", "kept")
	expect.Equal(t, "the cluster's id", status(t, c.Client, first.Index).ID, id)
}

// Each request for admission takes seconds here, and that must not put off the news.
func TestAWipedNodeSaysSoonThatTheMajorityIsMissing(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{})
	expect.Must(t, c.Node(1).Wipe(), c.Node(2).Wipe(), c.Node(1).Start())
	began := time.Now()
	must.AwaitLog(t, &c.Node(1).Log, "takes a majority", 1)
	if took := time.Since(began); took > time.Minute {
		t.Errorf("the node was silent for %s", took)
	}
}

func TestFoundersWaitForEachOtherAndSaySo(t *testing.T) {
	t.Parallel()
	c := testcluster.Prepare(t, testcluster.Options{})
	expect.Must(t, c.Node(0).Start(), c.Node(1).Start())
	must.AwaitLog(t, &c.Node(0).Log, "founder n3 to appear", 1)
	for path, want := range map[string]int{"/healthz": http.StatusOK, "/readyz": http.StatusServiceUnavailable} {
		reply, err := c.As("").Send(t.Context(), 0, testcluster.Request{Path: path})
		expect.Must(t, err)
		expect.Equal(t, path, reply.Status, want)
	}
	expect.Must(t, c.Node(2).Start(), c.As("").AwaitReady(t.Context()))
	wantService(t, c.Client, "founded", 0, 1, 2)
}

func TestRestartOnNewAndThenSwappedAddresses(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{})
	apply(t, c.Client, 0, "s", newNote("n", "kept"))
	for _, node := range c.Nodes() {
		expect.Must(t, node.Crash(), node.Move())
	}
	expect.Must(t, c.StartAll())
	wantService(t, c.Client, "new", 0, 1, 2)

	// The third keeps running, so it knows each of the two by the other's address.
	expect.Must(t, c.Node(0).Crash(), c.Node(1).Crash())
	c.Node(0).SwapAddresses(c.Node(1))
	expect.Must(t, c.StartAll())
	wantService(t, c.Client, "swapped", 0, 1, 2)
	wantTitle(t, c.Client, 0, "s", "n", "kept")
	expect.Must(t, c.Verify(t.Context(), 2))
}

func TestARollingRestartUnderLoad(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{})
	load := startLoad(t, c.Client, "a", "b", "c", "d")
	for _, node := range c.Nodes() {
		load.awaitProgress(t)
		expect.Must(t, errors.Join(node.Stop(), node.Start()), c.AwaitReady(t.Context()))
	}
	load.wantExactlyOnce(t)
}
