package operating

import (
	"fmt"
	"maps"
	"testing"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

func activity(t *testing.T, c *testcluster.Client, node int) protocol.Activity {
	t.Helper()
	return must.Call[protocol.Activity](t, c, node, testcluster.Request{Path: "/v1/cluster/activity"})
}

func TestActivityCountsRequestsToSpacesOnEachNode(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Shards: 1, Configure: calm})
	awaitSettled(t, c.Client, 0, 1, 2)
	type counts struct{ requests, failures, timed uint64 }
	want := map[string]counts{"n1": {}, "n2": {}, "n3": {}}
	for _, node := range []int{1, 2, 2} {
		reply, err := c.Send(t.Context(), node, get("s", "records", "notes", "absent"))
		expect.Must(t, err)
		sum := want[testcluster.Name(node)]
		sum.requests, sum.timed = sum.requests+1, sum.timed+1
		if reply.Status >= 500 {
			sum.failures++
		}
		want[testcluster.Name(node)] = sum
	}
	must.Await(t, func() error {
		gathered, got := activity(t, c.Client, 0), map[string]counts{}
		same(t, "the node that gathered it", "n1", gathered.Node)
		for _, node := range gathered.Nodes {
			got[node.Name] = counts{node.Requests, node.Failures, node.Timed}
			if slowest := node.Latency[len(node.Latency)-1]; slowest.Count != node.Timed {
				return fmt.Errorf("%s timed %d requests, but its last bucket is %v", node.Name, node.Timed, slowest)
			}
		}
		if !maps.Equal(got, want) {
			return fmt.Errorf("got %v, want %v", got, want)
		}
		return nil
	})
}

func TestActivityShowsHowFarAStoppedNodeIsBehind(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Shards: 1, Configure: calm})
	awaitEven(t, c.Client, 0, 1, 2)
	must.Call[protocol.Result](t, c.Client, 0, put("s", "first", 32))
	leader := must.Leader(t, c.Client, "s")
	follower, stopped := (leader+1)%3, (leader+2)%3
	awaitLag := func(nodes int, enough func(lag uint64) bool) {
		t.Helper()
		must.Await(t, func() error {
			gathered := activity(t, c.Client, follower)
			for _, node := range gathered.Nodes {
				for _, lead := range node.Leads {
					lag, known := lead.Lag[testcluster.Name(stopped)]
					if lead.Shard == 0 && known && enough(lag) && lead.Lag[testcluster.Name(follower)] == 0 && len(gathered.Nodes) == nodes {
						return nil
					}
				}
			}
			return fmt.Errorf("the activity is %+v", gathered)
		})
	}
	caughtUp := func(lag uint64) bool { return lag == 0 }
	awaitLag(3, caughtUp)

	expect.Must(t, c.Node(stopped).Stop())
	const missed = 5
	for i := range missed {
		must.Call[protocol.Result](t, c.Client, leader, put("s", fmt.Sprint(i), 32))
	}
	awaitLag(2, func(lag uint64) bool { return lag >= missed })
	start(t, c, stopped)
	awaitLag(3, caughtUp)
}
