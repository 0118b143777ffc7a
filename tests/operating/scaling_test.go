package operating

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"testing"

	"github.com/synodsync/synod/internal/cluster"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

func TestOneToThreeToFiveToThreeUnderLoad(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Nodes: 1, Shards: 6, Configure: calm})
	fill(t, c.Client, 0, "first", 32)
	cursors, followers := map[string]protocol.Page{}, []*follower{}
	for _, space := range spaces {
		cursors[space], followers = must.Call[protocol.Page](t, c.Client, 0, get(space, "pull")), append(followers, follow(t, c.Client, 0, space))
	}
	load := strictLoad(t, c.Client, 0)

	for _, nodes := range [][]int{{0, 1, 2}, {0, 1, 2, 3, 4}} {
		addNode(t, c)
		addNode(t, c)
		load.route(c.Client, nodes...)
		awaitEven(t, c.Client, nodes...)
		load.awaitRound()
	}
	for _, space := range spaces {
		followers = append(followers, follow(t, c.Client, 4, space))
	}

	must.Call[protocol.Node](t, c.Client, 4, drain(1))
	must.Call[protocol.Node](t, c.Client, 4, drain(2))
	awaitEven(t, c.Client, 0, 3, 4)
	load.route(c.Client, 0, 3, 4)
	expect.Must(t, errors.Join(c.Node(1).Stop(), c.Node(2).Stop()))
	load.finish(3)

	for _, f := range followers {
		f.keepsUp(t, c.Client, 3)
	}
	for space, old := range cursors {
		page := must.Call[protocol.Page](t, c.Client, 4, pullFrom(space, old.Cursor))
		same(t, "the commit after an old cursor", old.Through+1, page.Commits[0].Commit)
	}
}

func pullFrom(space, cursor string) testcluster.Request {
	return testcluster.Request{Path: testcluster.SpacePath(space, "pull") + "?cursor=" + url.QueryEscape(cursor)}
}

func TestFiveToThreeToFiveKeepingTheVolumes(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Nodes: 5, Shards: 4})
	load := patientLoad(t, c.Client, 2, 3, 4)
	load.awaitRound()
	// Both vote in the directory.
	must.Call[protocol.Node](t, c.Client, 4, drain(0))
	must.Call[protocol.Node](t, c.Client, 4, drain(1))
	awaitEven(t, c.Client, 2, 3, 4)
	expect.Must(t, errors.Join(c.Node(0).Stop(), c.Node(1).Stop()))
	load.awaitRound()

	start(t, c, 0, 1)
	load.route(c.Client, 0, 1, 2, 3, 4)
	awaitEven(t, c.Client, 2, 0, 1, 3, 4)
	load.finish(0)
}

func TestADrainedNodeStaysOutUntilItIsRestarted(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Nodes: 4})
	want := fill(t, c.Client, 0, "a", 32)
	refused(t, c.Client, 0, drain(8), protocol.CodeNotFound)
	must.Call[protocol.Node](t, c.Client, 0, drain(1))
	refused(t, c.Client, 0, drain(2), protocol.CodeTooFewNodes)

	// It logs this once it has asked to come back, and has been refused.
	must.AwaitLog(t, &c.Node(1).Log, "stays out until it is restarted", 1)
	awaitSettled(t, c.Client, 0, 2, 3)
	_, err := testcluster.Call[any](t.Context(), c.Client, 1, testcluster.Request{Path: "/readyz"})
	same(t, "the drained node's readiness", protocol.CodeUnavailable, testcluster.Code(err))
	refused(t, c.Client, 0, drain(2), protocol.CodeTooFewNodes)

	expect.Must(t, c.Node(1).Stop())
	start(t, c, 1)
	awaitEven(t, c.Client, 0, 1, 2, 3)
	intact(t, c.Client, 1, want)
}

func TestReplicasSpreadOverZonesThatArriveLater(t *testing.T) {
	t.Parallel()
	zones := []string{"a", "a", "a", "b", "c"}
	c := testcluster.Start(t, testcluster.Options{Shards: 3, Configure: func(node int, config *cluster.Config) { config.Zone = zones[node] }})
	want := fill(t, c.Client, 0, "a", 32)
	addNode(t, c)
	addNode(t, c)
	awaitLayout(t, c.Client, []int{0, 1, 2, 3, 4}, func(status protocol.Cluster) error {
		for _, node := range []string{"n1", "n2", "n3"} {
			// Until then, there is a move to come within zone a.
			if !slices.ContainsFunc(status.Shards, func(shard protocol.Shard) bool { return shard.Voters[0] == node }) {
				return fmt.Errorf("%s holds no shard", node)
			}
		}
		for _, group := range append(status.Shards, status.Directory) {
			if !slices.Equal(group.Voters[1:], []string{"n4", "n5"}) {
				return fmt.Errorf("group %d is not in three zones", group.ID)
			}
		}
		return nil
	})
	for node := range 3 {
		expect.Must(t, c.Node(node).Crash())
	}
	same(t, "records without zone a", want, records(t, c.Client, 3))
	fill(t, c.Client, 4, "b", 32)
}

func TestANodeWithNoReplicaServesReadsWritesAndStreams(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Nodes: 4, Shards: 1})
	same(t, "voters", []string{"n1", "n2", "n3"}, awaitSettled(t, c.Client, 3, 0, 1, 2).Shards[0].Voters)
	stream := follow(t, c.Client, 3, spaces[0])
	stream.keepsUp(t, c.Client, 3)

	leader, err := c.Leader(t.Context(), spaces[0])
	expect.Must(t, errors.Join(err, c.Node(leader).Crash()))
	stream.keepsUp(t, c.Client, 3)
	same(t, "records", fill(t, c.Client, 3, "a", 32), records(t, c.Client, (leader+1)%3))
}
