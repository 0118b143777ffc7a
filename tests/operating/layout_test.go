package operating

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"testing"

	"github.com/synodsync/synod/internal/cluster"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

func calm(_ int, config *cluster.Config) { config.ElectionTimeout = calmTimeout }

func addNode(t *testing.T, c *testcluster.Cluster) {
	t.Helper()
	node, err := c.Add()
	expect.Must(t, err)
	start(t, c, node.Index)
}

func start(t *testing.T, c *testcluster.Cluster, nodes ...int) {
	t.Helper()
	for _, node := range nodes {
		expect.Must(t, c.Node(node).Start())
	}
	expect.Must(t, c.AwaitReady(t.Context(), nodes...))
}

func drain(node int) testcluster.Request {
	return testcluster.Request{Method: http.MethodPost, Path: "/v1/cluster/nodes/" + testcluster.Name(node) + "/drain"}
}

func names(nodes []int) (names []string) {
	for _, node := range nodes {
		names = append(names, testcluster.Name(node))
	}
	return names
}

// awaitSettled waits until the first of these nodes sees exactly them alive, and
// every group at rest on as many of them as it should be.
func awaitSettled(t *testing.T, c *testcluster.Client, nodes ...int) protocol.Cluster {
	t.Helper()
	return awaitLayout(t, c, nodes, func(protocol.Cluster) error { return nil })
}

// awaitEven also waits for their counts of replicas and leads to be within one.
func awaitEven(t *testing.T, c *testcluster.Client, nodes ...int) protocol.Cluster {
	t.Helper()
	return awaitLayout(t, c, nodes, checkEven)
}

func awaitLayout(t *testing.T, c *testcluster.Client, nodes []int, check func(protocol.Cluster) error) (status protocol.Cluster) {
	t.Helper()
	must.Await(t, func() (err error) {
		if status, err = c.Status(t.Context(), nodes[0]); err == nil {
			err = checkSettled(status, slices.Sorted(slices.Values(names(nodes))))
		}
		if err == nil {
			err = check(status)
		}
		if err != nil {
			return fmt.Errorf("%w in %+v", err, status)
		}
		return nil
	})
	return status
}

func checkSettled(status protocol.Cluster, want []string) error {
	var alive []string
	for _, node := range status.Nodes {
		if node.State != protocol.NodeAlive {
			return fmt.Errorf("%s is %s", node.Name, node.State)
		}
		alive = append(alive, node.Name)
	}
	if slices.Sort(alive); !slices.Equal(alive, want) {
		return fmt.Errorf("the nodes are %v", alive)
	}
	for _, group := range append(slices.Clone(status.Shards), status.Directory) {
		copies, replicas := min(cluster.DefaultReplicas, len(want)), slices.Concat(group.Voters, group.Learners)
		strangers := slices.ContainsFunc(replicas, func(name string) bool { return !slices.Contains(want, name) })
		learners := 0
		if group.ID == protocol.DirectoryID {
			learners = len(want) - copies
		}
		if group.Moving || group.Leader == "" || strangers || len(group.Voters) != copies || len(group.Learners) != learners {
			return fmt.Errorf("group %d is not at rest", group.ID)
		}
	}
	return nil
}

func checkEven(status protocol.Cluster) error {
	held, led := map[string]int{}, map[string]int{}
	for _, node := range status.Nodes {
		held[node.Name], led[node.Name] = 0, 0
	}
	for _, shard := range status.Shards {
		led[shard.Leader]++
		for _, voter := range shard.Voters {
			held[voter]++
		}
	}
	for _, counts := range []map[string]int{held, led} {
		if values := slices.Collect(maps.Values(counts)); slices.Max(values)-slices.Min(values) > 1 {
			return fmt.Errorf("the nodes hold %v and lead %v", held, led)
		}
	}
	return nil
}

func nodeID(status protocol.Cluster, node int) string {
	return status.Nodes[slices.IndexFunc(status.Nodes, func(n protocol.Node) bool { return n.Name == testcluster.Name(node) })].ID
}
