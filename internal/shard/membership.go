package shard

import (
	"context"
	"slices"

	"github.com/hashicorp/raft"
)

// Has reports whether the group's committed members are exactly these.
func (r *Replica) Has(voters, learners []ID) bool {
	position := r.config.FSM.Position()
	if position.Index == 0 {
		return false
	}
	want := Members(voters, learners).Servers
	same := func(have []raft.Server) bool {
		return len(have) == len(want) && !slices.ContainsFunc(want, func(s raft.Server) bool { return !slices.Contains(have, s) })
	}
	return same(r.life.Load().members()) && same(raft.DecodeConfiguration(position.Configuration).Servers)
}

// Converge takes the next step towards these members, if one can be taken now,
// and reports whether it did. Only the leader can.
//
// A newcomer is a learner until it has caught up, and an old voter goes only when
// the new ones vote and know it. So a move never lowers the number of live copies.
func (r *Replica) Converge(ctx context.Context, voters, learners []ID) bool {
	l := r.life.Load()
	if !l.leads(l.opened.Load()) {
		return false
	}
	step := l.nextStep(Members(voters, learners).Servers)
	if step == nil {
		// It cannot remove itself without dropping the requests that it holds.
		if !slices.Contains(voters, r.config.ID) && l.allVote(Members(voters, nil).Servers) {
			return r.HandOver(ctx, voters)
		}
		return false
	}
	done := make(chan error, 1)
	go func() { done <- step.Error() }()
	select {
	case err := <-done:
		return err == nil
	case <-ctx.Done():
		return false
	}
}

func find(servers []raft.Server, id raft.ServerID) (raft.Server, bool) {
	if i := slices.IndexFunc(servers, func(s raft.Server) bool { return s.ID == id }); i >= 0 {
		return servers[i], true
	}
	return raft.Server{}, false
}

// nextStep starts one change of the members, or returns nil.
func (l *life) nextStep(wanted []raft.Server) raft.Future {
	current := l.members()
	for _, want := range wanted {
		switch have, present := find(current, want.ID); {
		case !present:
			l.config.Logger.Debug("adding a learner", "replica", want.ID)
			return l.raft.AddNonvoter(want.ID, want.Address, 0, replyTime)
		case want.Suffrage == raft.Voter && have.Suffrage != raft.Voter && l.followers.get(want.ID).near(l.raft.LastIndex()):
			l.config.Logger.Debug("promoting a learner", "replica", want.ID)
			return l.raft.AddVoter(want.ID, want.Address, 0, replyTime)
		}
	}
	for _, have := range current {
		switch want, stays := find(wanted, have.ID); {
		case stays && (want.Suffrage == raft.Voter || have.Suffrage != raft.Voter):
		case string(have.ID) == l.name || have.Suffrage == raft.Voter && !l.canSpare(have.ID, wanted):
		case stays:
			l.config.Logger.Debug("demoting a voter", "replica", have.ID)
			return l.raft.DemoteVoter(have.ID, 0, replyTime)
		default:
			l.config.Logger.Debug("removing a replica", "replica", have.ID)
			return l.raft.RemoveServer(have.ID, 0, replyTime)
		}
	}
	return nil
}

func (l *life) allVote(wanted []raft.Server) bool {
	current := l.members()
	return !slices.ContainsFunc(wanted, func(want raft.Server) bool { return want.Suffrage == raft.Voter && !slices.Contains(current, want) })
}

// canSpare reports whether the wanted voters can do without an old one. They must
// all have the latest members, or they might wait for its vote in an election. If
// it is silent, it is no copy to lose, and other silent ones are not waited for.
func (l *life) canSpare(old raft.ServerID, wanted []raft.Server) bool {
	if !l.allVote(wanted) {
		return false
	}
	latest, oldIsLive := l.config.FSM.Position().ConfigurationIndex, l.followers.get(old).live()
	return !slices.ContainsFunc(wanted, func(want raft.Server) bool {
		follower := l.followers.get(want.ID)
		return want.Suffrage == raft.Voter && string(want.ID) != l.name &&
			(follower.live() && follower.matched < latest || !follower.live() && oldIsLive)
	})
}
