package operating

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

func TestABackupWithoutAQuorumTakesAllOfTheFurthestLog(t *testing.T) {
	t.Parallel()
	const silent, behind, furthest, bystander = 0, 1, 2, 3
	old := testcluster.Start(t, testcluster.Options{Nodes: 4, Shards: 1})
	fill(t, old.Client, 0, "a", 32)
	expect.Must(t, errors.Join(old.Verify(t.Context(), 0), old.Node(behind).Stop()))
	want := fill(t, old.Client, silent, "b", 32)

	// State is not synced, so a power cut leaves the last writes in the log alone.
	expect.Must(t, old.Node(furthest).PowerOff())
	old.Isolate(silent)
	old.Cut(behind, furthest)
	expect.Must(t, errors.Join(old.Node(behind).Start(), old.Node(furthest).Start()))
	last := get(spaces[len(spaces)-1], "records", "notes", "b")
	last.Path += "?consistency=stale"
	refused(t, old.Client, furthest, last, protocol.CodeNotFound)
	refused(t, old.Client, behind, last, protocol.CodeNotFound)
	for _, node := range []int{behind, furthest} {
		awaitHeard(t, old.Client, bystander, node)
	}

	file, warnings := download(t, old.Client, bystander, "?without_quorum=true")
	expect.Contains(t, warnings[0], "without a quorum from n3")
	expect.Contains(t, warnings[0], "writes stored only on n1 are missing")
	c := testcluster.Start(t, testcluster.Options{Nodes: 1})
	must.Call[protocol.Restored](t, c.Client, 0, restoring(file))
	intact(t, c.Client, 0, want)
	// The survivor itself is as it was, since the lost nodes might yet return.
	refused(t, old.Client, furthest, last, protocol.CodeNotFound)
}

func awaitHeard(t *testing.T, c *testcluster.Client, by, node int) {
	t.Helper()
	must.Await(t, func() error {
		status, err := c.Status(t.Context(), by)
		if err == nil && !slices.ContainsFunc(status.Nodes, func(n protocol.Node) bool { return n.Name == testcluster.Name(node) && n.State == protocol.NodeAlive }) {
			err = fmt.Errorf("the nodes are %+v", status.Nodes)
		}
		return err
	})
}

func TestABackupWithoutAQuorumNamesAShardThatIsLost(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Nodes: 4, Shards: 1})
	expect.Must(t, errors.Join(c.Node(0).Crash(), c.Node(1).Crash(), c.Node(2).Crash()))
	_, err := testcluster.Call[any](t.Context(), c.Client, 3, testcluster.Request{Path: "/v1/backup"})
	same(t, "an ordinary backup", protocol.CodeUnavailable, testcluster.Code(err))
	_, warnings := download(t, c.Client, 3, "?without_quorum=true")
	same(t, "warnings", []string{"no replica answered (it was on n1, n2, n3), so all of its spaces are missing"}, warnings)
}
