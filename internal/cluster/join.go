package cluster

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/synodsync/synod/internal/render"
)

// admission answers a node that has been added to the directory.
type admission struct {
	Cluster string `json:"cluster"`
	Replica uint32 `json:"replica"`
}

// join asks a member of a running cluster to have this node admitted.
func (n *Node) join(sponsor string) (waiting, error) {
	if slices.ContainsFunc(n.gossip.others(), func(c contact) bool { return c.Name == n.config.Name }) {
		return waiting("the other node named " + n.config.Name + " to stop"), nil
	}
	self := n.asMember()
	payload, err := self.MarshalMsg(nil)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(n.ctx, Patience)
	defer cancel()
	var admitted admission
	answer, _, err := n.forward(ctx, sponsor, &errand{Task: taskAdmit, Group: directoryGroup, Payload: payload}, nil)
	if err != nil || answer.Failed() || json.Unmarshal(answer.Body, &admitted) != nil {
		return "the cluster to admit this node, which takes a majority of the directory's voters", nil //nolint:nilerr // It is tried again.
	}
	n.config.Log.Info("joined the cluster", "cluster", admitted.Cluster)
	return "", n.storage.amend(func(next *identity) { next.Cluster, next.Replica = admitted.Cluster, admitted.Replica })
}

// sponsor has the directory admit a node. The directory's leader then gives it a copy.
func (n *Node) sponsor(ctx context.Context, payload []byte) (render.Answer, error) {
	newcomer := new(member)
	if _, err := newcomer.UnmarshalMsg(payload); err != nil {
		return render.Answer{}, err
	}
	return n.amendDirectory(ctx, &amendment{Admit: newcomer}), nil
}
