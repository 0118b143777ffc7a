package cluster

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/protocol"
)

// spaceRoutes leaves out probes and the admin API, so that watching the cluster
// does not count as using it.
const spaceRoutes = "/v1/spaces/{space}/"

// Activity gathers what each node has done. It needs no quorum.
func (n *Node) Activity(ctx context.Context) render.Answer {
	known, problem := n.awaitServing(ctx)
	if problem != nil {
		return render.Problem(problem)
	}
	ctx, cancel := context.WithTimeout(ctx, describePatience)
	defer cancel()
	nodes := make([]protocol.NodeActivity, len(known.Members))
	var asking sync.WaitGroup
	for i, m := range known.Members {
		asking.Go(func() {
			if answer, err := n.activityOf(ctx, m.ID); err == nil && decode(answer, &nodes[i]) == nil {
				nodes[i].Name = m.Name
			}
		})
	}
	asking.Wait()
	silent := func(node protocol.NodeActivity) bool { return node.Name == "" }
	return render.Encode(protocol.Activity{Node: n.config.Name, Nodes: slices.DeleteFunc(nodes, silent)})
}

func (n *Node) activityOf(ctx context.Context, node string) (render.Answer, error) {
	if node == n.id() {
		return n.activityHere()
	}
	answer, _, err := n.forward(ctx, node, &errand{Task: taskActivity}, nil)
	return answer, err
}

func (n *Node) activityHere() (render.Answer, error) {
	traffic, err := n.Metrics().Traffic(spaceRoutes)
	if err != nil {
		return render.Answer{}, err
	}
	activity := protocol.NodeActivity{Time: n.config.Now().UTC(), Requests: traffic.Requests, Failures: traffic.Failures, Timed: traffic.Timed}
	for _, seconds := range slices.Sorted(maps.Keys(traffic.Within)) {
		activity.Latency = append(activity.Latency, protocol.Bucket{Seconds: seconds, Count: traffic.Within[seconds]})
	}
	for _, g := range n.groups() {
		if l := n.leading(g); l != nil {
			last, lags := l.replica.Lags()
			lead := protocol.Lead{Shard: g.id, Index: last, Lag: map[string]uint64{}}
			for id, lag := range lags {
				lead.Lag[n.name(id)] = lag
			}
			activity.Leads = append(activity.Leads, lead)
		}
	}
	return render.Encode(activity), nil
}
