package cluster

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/internal/wait"
	"github.com/synodsync/synod/protocol"
)

// lostSuffix marks the name of a member whose name a new node has taken.
const lostSuffix = "~lost"

// The refusals of a node that asks to be admitted. They never reach a client.
const (
	codeDrained   protocol.Code = "drained"
	codeTooOld    protocol.Code = "too_old"
	codeNameTaken protocol.Code = "name_taken"
)

// admission answers a node that is in the directory.
type admission struct {
	Cluster string `json:"cluster"`
	Replica uint32 `json:"replica"`
}

// join asks a member of a running cluster to have this node admitted, or to have
// its entry brought up to date.
func (n *Node) join(sponsor string) (waiting, error) {
	self := n.asMember()
	payload, err := self.MarshalMsg(nil)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(n.ctx, 2*time.Second)
	defer cancel()
	var admitted admission
	answer, _, err := n.forward(ctx, sponsor, &errand{Task: taskAdmit, Group: directoryGroup, Payload: payload}, nil)
	if err == nil {
		err = decode(answer, &admitted)
	}
	if err != nil {
		return n.onRefusal(err)
	}
	n.out.Store(false)
	if admitted.Replica == n.storage.identity().Replica {
		return "", nil
	}
	n.config.Log.Info("joined the cluster", "cluster", admitted.Cluster)
	return "", n.storage.amend(func(next *identity) { next.Cluster, next.Replica = admitted.Cluster, admitted.Replica })
}

func (n *Node) onRefusal(err error) (waiting, error) {
	problem, refused := errors.AsType[*protocol.Problem](err)
	switch {
	case refused && problem.Code == codeTooOld:
		return "", errors.New(problem.Detail)
	case refused && (problem.Code == codeDrained || problem.Code == codeNameTaken):
		if !n.out.Swap(true) && n.storage.identity().Replica != 0 {
			n.config.Log.Warn("this node is out of its cluster", "reason", problem.Detail)
		}
		return waiting("admission: " + problem.Detail), nil
	default:
		return "the cluster to admit this node, which takes a majority of the directory's voters", nil
	}
}

// sponsor has the directory admit a node. The directory's leader then gives it a copy.
func (n *Node) sponsor(ctx context.Context, payload []byte) (render.Answer, error) {
	newcomer := new(member)
	if _, err := newcomer.UnmarshalMsg(payload); err != nil {
		return render.Answer{}, err
	}
	known := n.known.Load()
	if known.member(newcomer.ID) == nil {
		// A namesake whose address the newcomer has taken is gone, whatever gossip says.
		address := n.gossip.contact(newcomer.ID).gossip
		for _, m := range known.Members {
			if namesake := n.gossip.contact(m.ID); m.Name == newcomer.Name && namesake.alive && namesake.gossip != address {
				return render.Problem(protocol.Errorf(codeNameTaken, "another node named %s is running at %s", m.Name, namesake.gossip)), nil
			}
		}
	}
	return n.amendDirectory(ctx, &amendment{Admit: newcomer}), nil
}

// admit adds a node, or notes what has changed about a member.
func (d *directory) admit(newcomer *member) (admission, *protocol.Problem) {
	if err := d.checkLogic(newcomer.Logic); err != nil {
		return admission{}, protocol.Errorf(codeTooOld, "%v", err)
	}
	if m := d.member(newcomer.ID); m != nil {
		m.Zone, m.Logic, m.Boots = newcomer.Zone, newcomer.Logic, newcomer.Boots
		return admission{Cluster: d.Cluster, Replica: m.Replica}, nil
	}
	if slices.ContainsFunc(d.Drained, func(m member) bool { return m.ID == newcomer.ID && m.Boots >= newcomer.Boots }) {
		return admission{}, protocol.Errorf(codeDrained, "it has been drained, and stays out until it is restarted")
	}
	for i := range d.Members {
		if m := &d.Members[i]; m.Name == newcomer.Name {
			m.Name, m.Lost = m.Name+lostSuffix, true
		}
	}
	newcomer.Replica = d.nextReplica()
	d.Members = append(d.Members, *newcomer)
	return admission{Cluster: d.Cluster, Replica: newcomer.Replica}, nil
}

// awaitDirectory returns the node's first copy of the directory. A node that was
// removed before it was sent one would wait for ever, so it keeps asking to be in.
func (n *Node) awaitDirectory() (*knowledge, error) {
	for round := 0; ; round++ {
		patience := time.Second
		if n.out.Load() {
			patience = Patience
		}
		ctx, cancel := context.WithTimeout(n.ctx, patience)
		known, err := n.awaitKnowledge(ctx, func(*directory) bool { return true })
		if cancel(); err == nil || n.ctx.Err() != nil {
			return known, err
		}
		if sponsors := n.gossip.others(); len(sponsors) > 0 {
			if _, err := n.join(sponsors[round%len(sponsors)].ID); err != nil {
				return nil, err
			}
		}
		if replica, number := n.directory.local.Load().replica, n.storage.identity().Replica; replica.ID().Number != number {
			replica.Close()
			if err := n.startReplica(nil, n.directory, number); err != nil {
				return nil, err
			}
		}
	}
}

// stayAdmitted asks again whenever the directory may not know this node as it
// is. A node that was removed while it was away hears of that in no other way.
func (n *Node) stayAdmitted() {
	for round := 0; wait.For(n.ctx, wait.Tick(upkeepInterval)); round++ {
		self, listed := n.asMember(), n.known.Load().member(n.id())
		current := listed != nil && listed.Zone == self.Zone && listed.Logic == self.Logic && listed.Boots == self.Boots
		if current && n.directory.local.Load().replica.Leader().Node != "" {
			continue
		}
		sponsors := append(n.gossip.others(), n.gossip.contact(n.id()))
		if _, err := n.join(sponsors[round%len(sponsors)].ID); err != nil {
			n.fail(err)
			return
		}
		if n.out.Load() {
			wait.For(n.ctx, Patience)
		}
	}
}
