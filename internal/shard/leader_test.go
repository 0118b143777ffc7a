package shard

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/raft"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/peer"
)

// puppet is a replica that agrees to everything, until the test says otherwise.
type puppet struct {
	// term is what it tells a read.
	term atomic.Uint64
	// down makes it fail appends, and failed counts those that were no heartbeats.
	down   atomic.Bool
	failed atomic.Int64
	// stored is the last entry that it has taken.
	stored atomic.Uint64
}

func (r *rig) play(id ID) *puppet {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	expect.Must(r.t, err)
	r.others[id.Node] = listener.Addr().String()
	p, host := new(puppet), &Host{network: r.network(id.Node)}
	host.replicas.Store(id.Number, new(Replica))
	handle(host, peer.MethodAppend, func(_ *Replica, _ context.Context, call *appendCall) (*appendReply, error) { return p.onAppend(call) })
	handle(host, peer.MethodVote, func(_ *Replica, _ context.Context, call *voteCall) (*verdict, error) {
		return &verdict{Term: call.Term, Granted: true}, nil
	})
	handle(host, peer.MethodTerm, func(*Replica, context.Context, *point) (*point, error) { return &point{Term: p.term.Load()}, nil })
	host.network.Serve(listener)
	return p
}

func (p *puppet) onAppend(call *appendCall) (*appendReply, error) {
	if p.down.Load() {
		if call.PrevIndex > 0 {
			p.failed.Add(1)
		}
		return nil, errors.New("down")
	}
	if n := len(call.Entries); n > 0 {
		p.stored.Store(call.Entries[n-1].Index)
	}
	return &appendReply{Term: call.Term, Success: true}, nil
}

func (r *rig) lead() *rig {
	expect.Must(r.t, r.start().Campaign(r.t.Context()))
	await(r.t, "the replica to lead", func() bool { return r.Barrier(r.t.Context()) == nil })
	return r
}

func (r *rig) commit(command string) {
	if result, err := r.Propose(r.t.Context(), "", []byte(command)); result != command || err != nil {
		r.t.Errorf("proposing %.20q gave %.20q and %v", command, result, err)
	}
}

func TestEachProposalGetsItsOwnResult(t *testing.T) {
	t.Parallel()
	r := newRig(t, []ID{self}).lead()
	var proposals sync.WaitGroup
	for i := range 2 * maxEntryCommands {
		proposals.Go(func() { r.commit(fmt.Sprintf("%4d", i)) })
	}
	proposals.Wait()
	expect.Equal(t, "the bytes applied", len(r.applied(founded)), 2*maxEntryCommands*4)
}

func TestAProposalWithoutAMajorityIsUnknownAndThenRefused(t *testing.T) {
	t.Parallel()
	r := newRig(t, []ID{self, second})
	follower := r.play(second)
	r.lead()
	// If the lead is lost before the entry is appended, it starts over.
	await(t, "an unknown outcome", func() bool {
		follower.down.Store(false)
		if r.Barrier(t.Context()) != nil {
			return false
		}
		follower.down.Store(true)
		_, before := r.config.Log.Bounds()
		_, err := r.Propose(t.Context(), "", []byte("a"))
		if _, after := r.config.Log.Bounds(); err == nil || after > before && !errors.Is(err, ErrUnknown) {
			t.Fatalf("got %v, with the log going from %d to %d", err, before, after)
		}
		return errors.Is(err, ErrUnknown)
	})
	await(t, "a refusal", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), r.config.ElectionTimeout)
		defer cancel()
		_, err := r.Propose(ctx, "", []byte("b"))
		return errors.Is(err, ErrNotLeader)
	})
	expect.Equal(t, "the state", r.applied(founded), "")
}

func TestOnlyVotersInNoLaterTermConfirmARead(t *testing.T) {
	t.Parallel()
	r := newRig(t, []ID{self, second}, third)
	voter := r.play(second)
	r.play(third)
	r.lead()

	// The voter has moved on, though raft still gets its replies and the learner's.
	const later = 1 << 32
	voter.term.Store(later)
	if err := r.Barrier(t.Context()); !errors.Is(err, ErrNotLeader) {
		t.Errorf("a read got %v", err)
	}
	for _, witness := range []point{{From: third.String()}, {From: second.String(), Term: later}} {
		if _, err := r.onReadIndex(t.Context(), &witness); !errors.Is(err, ErrNotLeader) {
			t.Errorf("a read from %+v got %v", witness, err)
		}
	}
	await(t, "a voter that asks to be its own witness", func() bool {
		_, err := r.onReadIndex(t.Context(), &point{From: second.String(), Term: 1})
		return err == nil
	})
}

func TestAReadNeverJoinsARoundThatHasBegun(t *testing.T) {
	t.Parallel()
	begun, finish := make(chan struct{}, 2), make(chan uint64)
	g := &rounds{run: func() (uint64, error) {
		begun <- struct{}{}
		return <-finish, nil
	}}
	read := func() <-chan uint64 {
		got := make(chan uint64, 1)
		go func() {
			index, _ := g.join(t.Context())
			got <- index
		}()
		return got
	}
	first := read()
	<-begun
	late := read()
	await(t, "the late read to wait", func() bool {
		g.mu.Lock()
		defer g.mu.Unlock()
		return g.next != nil
	})
	finish <- 1
	finish <- 2
	expect.Equal(t, "the indexes", []uint64{<-first, <-late}, []uint64{1, 2})
}

func TestReplicationDoesNotBackOffDuringAnOutage(t *testing.T) {
	t.Parallel()
	r := newRig(t, []ID{self}, second)
	follower := r.play(second)
	follower.down.Store(true)
	r.lead().commit("a")
	// Left to itself, raft would take over two minutes to try this often.
	await(t, "more attempts", func() bool { return follower.failed.Load() >= 25 })
	follower.down.Store(false)
	await(t, "the follower to catch up", func() bool { return follower.stored.Load() == r.bounds()[1] })
}

func TestSilenceCountsFromTheFirstMissedHeartbeatOfTheTerm(t *testing.T) {
	t.Parallel()
	r := newRig(t, []ID{self}, second)
	learner := r.play(second)
	learner.down.Store(true)
	began := time.Now()
	r.lead()
	await(t, "a silence longer than one heartbeat", func() bool { return r.Silence(second) > r.config.ElectionTimeout })
	if silence := r.Silence(second); silence > time.Since(began) {
		t.Errorf("a follower that never answered has been silent for %s", silence)
	}
	r.followers.update(third.serverID(), func(f *follower) { f.missedTerm, f.missedAt = 1, began })
	expect.Equal(t, "the silence of an earlier term", r.Silence(third), 0)
	expect.Equal(t, "the leader's own silence", r.Silence(self), 0)
	learner.down.Store(false)
	await(t, "the silence to end", func() bool { return r.Silence(second) == 0 })
}

func TestTheLogIsTrimmedByBytesAndOnlyOnceTheStateIsSynced(t *testing.T) {
	t.Parallel()
	// So little is written that no memtable fills, which would sync the state too.
	const keep, commands = 1 << 10, 40
	r := newRig(t, []ID{self})
	r.config.KeepLogBytes = keep
	r.lead()
	command := strings.Repeat("x", 50)
	for range commands {
		r.commit(command)
	}
	await(t, "a trim", func() bool { return r.config.Log.Bytes() <= keep+keep/4 })
	if size := r.config.Log.Bytes(); size < keep {
		t.Errorf("only %d bytes are kept", size)
	}
	// The trim is not durable until the log is next synced.
	await(t, "the trim to end", r.order.TryLock)
	r.order.Unlock()
	r.commit(command)
	expect.Equal(t, "the bytes applied", len(r.afterPowerLoss().lead().applied(founded)), (commands+1)*len(command))
}

func TestOnlyAFollowerThatIsInTouchHoldsTheLog(t *testing.T) {
	t.Parallel()
	var f followers
	f.heard("a", &appendCall{PrevIndex: 20, Entries: make([]entry, 5)}, &appendReply{Success: true})
	f.heard("a", &appendCall{PrevIndex: 90}, &appendReply{})
	expect.Equal(t, "the oldest needed", f.oldestNeeded(100), 25)
	release := f.hold("b", 10)
	expect.Equal(t, "during a snapshot", f.oldestNeeded(100), 10)
	release()
	expect.Equal(t, "just after it", f.oldestNeeded(100), 10)
	f.update("b", func(b *follower) { b.neededAt = time.Now().Add(-holdTime) })
	expect.Equal(t, "after it has stalled", f.oldestNeeded(100), 25)
}

func TestTheStampIsTheTimeThatAMajorityHasReached(t *testing.T) {
	t.Parallel()
	const hour, unheard = int64(time.Hour / time.Millisecond), 0
	learner := ID{"learner", 4}
	r := newRig(t, []ID{self, second, third}, learner)
	var own atomic.Int64
	r.config.Now = func() time.Time { return time.UnixMilli(own.Load() * hour) }
	l := r.start().life.Load()
	for _, test := range []struct{ own, second, third, want int64 }{
		{own: 10, second: unheard, third: unheard, want: 0},
		{own: 99, second: 10, third: unheard, want: 10},
		{own: 99, second: 10, third: 11, want: 11},
		{own: 1, second: 10, third: 11, want: 10},
		{own: 10, second: 99, third: 10, want: 10},
	} {
		own.Store(test.own)
		for id, clock := range map[ID]int64{second: test.second, third: test.third, learner: 999} {
			if clock != unheard {
				l.followers.heard(id.serverID(), &appendCall{}, &appendReply{Clock: clock * hour})
			}
		}
		expect.Equal(t, fmt.Sprintf("the hour for %+v", test), l.stamp()/hour, test.want)
	}
}

func TestAnAppendIsBoundedInBytes(t *testing.T) {
	t.Parallel()
	logs := []*raft.Log{{Data: make([]byte, 60)}, {Data: make([]byte, 40)}, {Data: make([]byte, 1)}}
	for maxBytes, want := range map[int]int{1: 1, 99: 1, 100: 2, 101: 3} {
		expect.Equal(t, fmt.Sprint("entries within ", maxBytes), len(within(logs, maxBytes)), want)
	}
}
