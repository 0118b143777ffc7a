package trial

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/jepsen-lite/history"
	"github.com/synodsync/synod/protocol"
)

const (
	copies         = 3
	mismatchMetric = "synod_checksum_mismatches_total"
)

// recover waits for the healed cluster to be whole, and to work on every node.
func (t *trial) recover(ctx context.Context) error {
	var obstacle error
	if testcluster.Until(ctx, func() error {
		t.readmit()
		err := t.whole(ctx)
		if err == nil {
			err = t.probe(ctx)
		}
		// A try that the deadline cut short says less than the one before.
		if obstacle == nil || ctx.Err() == nil {
			obstacle = err
		}
		return err
	}) != nil {
		return obstacle
	}
	t.recorder.Edit(func(h *history.History) { h.Recovered = t.recorder.Now() })
	return nil
}

// readmit restarts the nodes whose drain ended after the nemesis had stopped
// waiting for it. They stay out of the cluster until then.
func (t *trial) readmit() {
	for _, node := range t.nemesis.InService() {
		if log := t.cluster.Log(node); strings.LastIndex(log, drained) > strings.LastIndex(log, started) {
			t.nemesis.Restart(node)
		}
	}
}

// whole checks that the members are the nodes in service, and that each group has
// a leader and all its voters. A drain that cannot finish may leave one draining.
func (t *trial) whole(ctx context.Context) error {
	admin, nodes := t.cluster.Admin(), t.nemesis.InService()
	for _, node := range nodes {
		if _, err := testcluster.Call[any](ctx, admin, node, testcluster.Request{Path: "/readyz"}); err != nil {
			return fmt.Errorf("%s is not ready: %w", testcluster.Name(node), err)
		}
		status, err := admin.Status(ctx, node)
		if err != nil {
			return fmt.Errorf("%s has no status: %w", testcluster.Name(node), err)
		}
		if len(status.Nodes) != len(nodes) || slices.ContainsFunc(status.Nodes, func(m protocol.Node) bool {
			return m.State == protocol.NodeDead || m.State == protocol.NodeDraining && len(nodes) > copies || !slices.Contains(nodes, testcluster.Number(m.Name))
		}) {
			return fmt.Errorf("%d nodes are in service, but %s lists the members %+v", len(nodes), testcluster.Name(node), status.Nodes)
		}
		for _, group := range append(status.Shards, status.Directory) {
			if group.Leader == "" || group.Moving || len(group.Voters) != copies {
				return fmt.Errorf("%s says that a group is %+v", testcluster.Name(node), group)
			}
		}
	}
	return nil
}

// probe writes to each shard, and waits for the write to show on each node with no
// help from a quorum.
func (t *trial) probe(ctx context.Context) error {
	admin, nodes := t.cluster.Admin(), t.nemesis.InService()
	for i, probed := 0, map[int]bool{}; len(probed) < t.Shards; i++ {
		space := "probe-" + strconv.Itoa(i)
		shard, err := admin.Locate(ctx, nodes[0], space)
		if err != nil {
			return err
		}
		if probed[shard.ID] {
			continue
		}
		path := testcluster.SpacePath(space, "records", "things", "probe")
		write := testcluster.Request{Method: http.MethodPut, Path: path, Body: map[string]int64{"at": int64(t.recorder.Now())}}
		written, err := testcluster.Call[protocol.Result](ctx, admin, nodes[i%len(nodes)], write)
		if err != nil {
			return fmt.Errorf("shard %d takes no writes: %w", shard.ID, err)
		}
		for _, node := range nodes {
			if err := testcluster.Until(ctx, func() error {
				record, err := testcluster.Call[protocol.Record](ctx, admin, node, testcluster.Request{Path: path + "?consistency=stale"})
				if err == nil && record.Version < written.Version {
					err = fmt.Errorf("it has version %d of %d", record.Version, written.Version)
				}
				return err
			}); err != nil {
				return fmt.Errorf("%s does not advance in shard %d: %w", testcluster.Name(node), shard.ID, err)
			}
		}
		probed[shard.ID] = true
	}
	return nil
}

// compareReplicas has every replica of every group give its checksum, and asks the
// nodes whether any earlier comparison failed.
func (t *trial) compareReplicas(ctx context.Context) error {
	admin, nodes := t.cluster.Admin(), t.nemesis.InService()
	for id := protocol.DirectoryID; id < t.Shards; id++ {
		var sums protocol.Verification
		if err := testcluster.Until(ctx, func() (err error) {
			request := testcluster.Request{Method: http.MethodPost, Path: fmt.Sprintf("/v1/cluster/shards/%d/verify", id)}
			sums, err = testcluster.Call[protocol.Verification](ctx, admin, nodes[0], request)
			if i := slices.IndexFunc(sums.Replicas, func(c protocol.Checksum) bool { return c.Error != "" }); i >= 0 {
				err = fmt.Errorf("%s gave no checksum: %s", sums.Replicas[i].Node, sums.Replicas[i].Error)
			}
			return err
		}); err != nil {
			return fmt.Errorf("shard %d: %w", id, err)
		}
		t.recorder.Edit(func(h *history.History) { h.Checksums = append(h.Checksums, sums) })
	}
	for _, node := range nodes {
		reply, err := testcluster.Retry(ctx, func() (testcluster.Reply, error) {
			return admin.Send(ctx, node, testcluster.Request{Path: "/metrics"})
		})
		if err != nil {
			return err
		}
		if !strings.Contains(string(reply.Body), "\n"+mismatchMetric+" 0\n") {
			t.recorder.Edit(func(h *history.History) {
				h.Mismatches = append(h.Mismatches, fmt.Sprintf("%s is not 0 on %s", mismatchMetric, testcluster.Name(node)))
			})
		}
	}
	return nil
}
