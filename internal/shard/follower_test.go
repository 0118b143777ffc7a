package shard

import (
	"strings"
	"testing"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/fsm"
	"github.com/synodsync/synod/internal/store"
)

// A new group's log ends at founded, in term 1. Its first real entry is 3.
const founded = fsm.FoundingIndex

func newFollower(t *testing.T) *rig {
	t.Parallel()
	return newRig(t, []ID{self, second, third}).start()
}

// accept sends an append from the leader, which must succeed.
func (r *rig) accept(call appendCall) {
	r.t.Helper()
	call.From = second.String()
	reply, err := r.onAppend(r.t.Context(), &call)
	if expect.Must(r.t, err); !reply.Success {
		r.t.Fatalf("the append after entry %d was refused: %+v", call.PrevIndex, reply)
	}
}

func (r *rig) offer(offer *snapshotOffer, staged *store.Staged) verdict {
	r.t.Helper()
	reply, err := r.consider(r.t.Context(), offer, staged)
	expect.Must(r.t, err)
	return *reply
}

func (r *rig) commitIndex() uint64 { return r.life.Load().raft.CommitIndex() }

func TestAStaleTailIsNeverCommitted(t *testing.T) {
	r := newFollower(t)
	r.accept(appendCall{Term: 2, PrevIndex: founded, PrevTerm: 1, Entries: letters(3, 2, "aXYZ")})

	// The next leader has only "a" of these, and has committed up to 5 without this replica.
	r.accept(appendCall{Term: 3, Commit: 5})
	expect.Equal(t, "the commit index after a heartbeat", r.commitIndex(), 0)
	r.accept(appendCall{Term: 3, PrevIndex: 3, PrevTerm: 2, Commit: 5})
	expect.Equal(t, "the commit index after an append that proves entry 3", r.commitIndex(), 3)

	r.accept(appendCall{Term: 3, PrevIndex: 3, PrevTerm: 2, Commit: 5, Entries: letters(4, 3, "bc")})
	expect.Equal(t, "the state", r.applied(5), "abc")
	expect.Equal(t, "the log", r.bounds(), []uint64{founded, 5})
}

func TestAnAnnouncementCommitsOnlyTheEntryThatItNames(t *testing.T) {
	r := newFollower(t)
	announce := func(term, index uint64) {
		_, err := r.onAnnounce(t.Context(), &point{From: second.String(), Term: term, Index: index})
		expect.Must(t, err)
	}
	r.accept(appendCall{Term: 2, PrevIndex: founded, PrevTerm: 1, Entries: letters(3, 2, "aXY")})
	announce(2, 3)
	expect.Equal(t, "the state", r.applied(3), "a")

	announce(3, 4)
	await(t, "the announcement to reach raft", func() bool { return r.life.Load().raft.CurrentTerm() == 3 })
	r.accept(appendCall{Term: 3})
	expect.Equal(t, "the commit index", r.commitIndex(), 3)
	r.accept(appendCall{Term: 3, PrevIndex: 3, PrevTerm: 2, Entries: letters(4, 3, "b")})
	expect.Equal(t, "the state", r.applied(4), "ab")
}

func TestASnapshotReplacesAStaleTailOnce(t *testing.T) {
	r := newFollower(t)
	r.accept(appendCall{Term: 2, PrevIndex: founded, PrevTerm: 1, Entries: letters(3, 2, "UVWXYZ")})
	offer, staged := r.stage(3, letters(3, 3, "abc"))
	expect.Equal(t, "the answer to the offer", r.offer(offer, nil), verdict{Term: 3, Wanted: true})
	expect.Equal(t, "the answer to the data", r.offer(offer, staged), verdict{Term: 3, Granted: true})
	expect.Equal(t, "the log", r.bounds(), []uint64{5, 5})
	expect.Equal(t, "the answer to a repeat", r.offer(offer, nil), verdict{Term: 3, Granted: true})

	// An append that was delayed begins before the log does now.
	r.accept(appendCall{Term: 3, PrevIndex: founded, PrevTerm: 1, Entries: letters(3, 3, "a")})
	r.accept(appendCall{Term: 3, PrevIndex: founded, PrevTerm: 1, Commit: 6, Entries: letters(3, 3, "abcd")})
	expect.Equal(t, "the state", r.applied(6), "abcd")
}

func TestASnapshotThatWasOvertakenErasesNothing(t *testing.T) {
	r := newFollower(t)
	offer, staged := r.stage(2, letters(3, 2, "ab"))
	expect.Equal(t, "the answer to the offer", r.offer(offer, nil), verdict{Term: 2, Wanted: true})
	r.accept(appendCall{Term: 2, PrevIndex: founded, PrevTerm: 1, Entries: letters(3, 2, "abcd")})
	expect.Equal(t, "the answer while the log covers it", r.offer(offer, staged), verdict{Term: 2, Granted: true})
	expect.Equal(t, "the log", r.bounds(), []uint64{founded, 6})

	r.accept(appendCall{Term: 2, PrevIndex: 6, PrevTerm: 2, Commit: 6})
	r.applied(6)
	expect.Must(t, r.config.Log.Trim(6, 0, &r.order))
	expect.Equal(t, "the answer once only the state covers it", r.offer(offer, staged), verdict{Term: 2, Granted: true})
	expect.Equal(t, "the state", r.applied(founded), "abcd")
}

func TestADeposedLeadersSnapshotIsRefused(t *testing.T) {
	r := newFollower(t)
	r.accept(appendCall{Term: 5})
	expect.Equal(t, "the answer", r.offer(r.stage(4, letters(3, 4, "ab"))), verdict{Term: 5})
	expect.Equal(t, "the state", r.applied(founded), "")
}

func TestACrashWithinAnInstallIsRepaired(t *testing.T) {
	r := newFollower(t)
	r.accept(appendCall{Term: 2, PrevIndex: founded, PrevTerm: 1, Entries: letters(3, 2, "WXYZ")})
	_, staged := r.stage(3, letters(3, 3, "abc"))
	r.life.Load().stop()
	expect.Must(t, r.config.FSM.Install(staged))

	r = r.afterPowerLoss().start()
	expect.Equal(t, "the log", r.bounds(), []uint64{5, 5})
	r.accept(appendCall{Term: 3, PrevIndex: 5, PrevTerm: 3, Commit: 6, Entries: letters(6, 3, "d")})
	expect.Equal(t, "the state", r.applied(6), "abcd")
}

func TestAVoteSurvivesAPowerLoss(t *testing.T) {
	r := newFollower(t)
	vote := func(candidate ID) bool {
		reply, err := r.onVote(t.Context(), &voteCall{From: candidate.String(), Term: 2, LastIndex: founded, LastTerm: 1})
		expect.Must(t, err)
		return reply.Granted
	}
	expect.Equal(t, "the first vote", vote(second), true)
	r = r.afterPowerLoss().start()
	expect.Equal(t, "a vote for another in that term", vote(third), false)
	expect.Equal(t, "the same vote again", vote(second), true)
}

func TestAStateAndALogThatDoNotBelongTogetherAreRefused(t *testing.T) {
	t.Parallel()
	for want, spoil := range map[string]func(*rig) error{
		"older than its log": func(r *rig) error { return r.config.Log.Reset(9, 1) },
		"state but no log": func(r *rig) error {
			_, staged := r.stage(2, letters(3, 2, "a"))
			return r.config.FSM.Install(staged)
		},
	} {
		r := newRig(t, []ID{self})
		expect.Must(t, spoil(r))
		if err := r.tryStart(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// The candidate was promoted by an entry that this replica never got. If it were
// refused for that, and its own log were the longest, nobody could be elected.
func TestAVoterThatMissedAPromotionStillVotesForThePromoted(t *testing.T) {
	t.Parallel()
	promoted := ID{"promoted", 4}
	for _, pre := range []bool{true, false} {
		r := newRig(t, []ID{self, second, third}).start()
		reply, err := r.onVote(t.Context(), &voteCall{From: promoted.String(), Term: 2, LastIndex: founded + 2, LastTerm: 1, Pre: pre})
		expect.Must(t, err)
		expect.Equal(t, "granted", reply.Granted, true)
	}
}
