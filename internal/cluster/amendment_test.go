package cluster

import (
	"bytes"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/synodsync/synod/internal/fsm"
	"github.com/synodsync/synod/protocol"
)

// ledger is a directory of nodes a to d, whose replicas of it are 1 to 4. Its one
// shard has replicas 5 to 7, on a to c.
type ledger struct {
	*directory
	t *testing.T
}

func newLedger(t *testing.T) *ledger {
	var founders []member
	for _, id := range []string{"a", "b", "c", "d"} {
		founders = append(founders, *memberNamed(id))
	}
	return &ledger{newGenesis(founders, &Config{Shards: 1, Replicas: 3, Now: func() time.Time { return time.UnixMilli(1000) }}), t}
}

func memberNamed(id string) *member { return &member{ID: id, Name: id, Logic: 1, Boots: 1} }

// try makes an amendment, and checks that readers of the old directory saw no change.
func (l *ledger) try(change amendment) protocol.Code {
	l.t.Helper()
	before, _ := l.MarshalMsg(nil)
	next, _, problem := l.amended(&change)
	if after, _ := l.MarshalMsg(nil); !bytes.Equal(before, after) {
		l.t.Fatal("the directory was changed in place")
	}
	if problem != nil {
		return problem.Code
	}
	l.directory = next
	return ""
}

// amend makes an amendment twice, as a retry would, and checks that the second changes nothing.
func (l *ledger) amend(change amendment) {
	l.t.Helper()
	l.expect(protocol.Code(""), l.try(change))
	once := l.directory
	l.expect(protocol.Code(""), l.try(change))
	l.expect(once, l.directory)
}

func (l *ledger) expect(want, got any) {
	l.t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		l.t.Fatal(diff)
	}
}

func (l *ledger) expectShard(generation int64, moving bool, voters, retiring []replicaAt) {
	l.t.Helper()
	l.expect(plan{LastSlot: 65535, Voters: voters, Moving: moving, Retiring: retiring, Generation: generation}, l.Shards[0])
}

func TestAMoveKeepsOldReplicasUntilItSettles(t *testing.T) {
	l := newLedger(t)
	a, b, c, d := replicaAt{"a", 5}, replicaAt{"b", 6}, replicaAt{"c", 7}, replicaAt{"d", 8}
	l.amend(amendment{Move: &move{Voters: []string{"b", "a", "c"}}})
	l.expectShard(1, false, []replicaAt{b, a, c}, nil)

	l.amend(amendment{Move: &move{Generation: 1, Voters: []string{"b", "a", "stranger"}}})
	l.amend(amendment{Move: &move{Generation: 1, Voters: []string{"b", "a", "d"}}})
	l.amend(amendment{Settle: &move{Generation: 1}})
	l.expectShard(2, true, []replicaAt{b, a, d}, []replicaAt{c})

	// A replica that still runs is taken back, and one that was dropped never is.
	l.amend(amendment{Move: &move{Generation: 2, Voters: []string{"b", "a", "c"}}})
	l.expectShard(3, true, []replicaAt{b, a, c}, []replicaAt{d})
	l.amend(amendment{Settle: &move{Generation: 3}})
	l.amend(amendment{Move: &move{Generation: 3, Voters: []string{"b", "a", "d"}}})
	l.expectShard(4, true, []replicaAt{b, a, {"d", 9}}, []replicaAt{c})
}

func TestARebuiltReplicaIsANewOne(t *testing.T) {
	l := newLedger(t)
	l.amend(amendment{Rebuild: &rebuild{Replica: 6}})
	l.expectShard(1, true, []replicaAt{{"a", 5}, {"b", 8}, {"c", 7}}, nil)
}

func TestAReplicaThatDiffersIsDroppedDuringAMoveToo(t *testing.T) {
	l := newLedger(t)
	l.amend(amendment{Move: &move{Voters: []string{"a", "b", "d"}}})
	l.amend(amendment{Rebuild: &rebuild{Replica: 5}})
	l.expectShard(2, true, []replicaAt{{"a", 9}, {"b", 6}, {"d", 8}}, []replicaAt{{"c", 7}})
	l.amend(amendment{Rebuild: &rebuild{Replica: 7}})
	l.expectShard(2, true, []replicaAt{{"a", 9}, {"b", 6}, {"d", 8}}, nil)
}

func TestDrainingAndReturning(t *testing.T) {
	l := newLedger(t)
	l.expect(protocol.CodeNotFound, l.try(amendment{Drain: &drain{Name: "e"}}))
	l.expect(protocol.CodeTooFewNodes, l.try(amendment{Drain: &drain{Name: "d", Dead: []string{"a"}}}))
	l.amend(amendment{Drain: &drain{Name: "d"}})
	l.expect(protocol.CodeTooFewNodes, l.try(amendment{Drain: &drain{Name: "c"}}))

	l.amend(amendment{Remove: memberNamed("c")})
	l.amend(amendment{Remove: memberNamed("d")})
	l.expect([]bool{true, false}, []bool{l.member("c") != nil, l.member("d") != nil})

	l.expect(codeDrained, l.try(amendment{Admit: memberNamed("d")}))
	l.amend(amendment{Admit: &member{ID: "d", Name: "d", Logic: 1, Boots: 2}})
	l.expect(&member{ID: "d", Name: "d", Logic: 1, Boots: 2, Replica: 8}, l.member("d"))
}

func TestADrainIsAnsweredWithItsNode(t *testing.T) {
	l := newLedger(t)
	_, reply, _ := l.amended(&amendment{Drain: &drain{Name: "d"}})
	l.expect(protocol.Node{Name: "d", ID: "d", State: protocol.NodeDraining, Logic: 1}, reply)
}

func TestANewNodeTakesAnOldName(t *testing.T) {
	l := newLedger(t)
	l.amend(amendment{Admit: &member{ID: "a2", Name: "a", Logic: 1, Boots: 1}})
	l.expect(&member{ID: "a", Name: "a~lost", Logic: 1, Boots: 1, Replica: 1, Lost: true}, l.member("a"))
	l.expect(&member{ID: "a2", Name: "a", Logic: 1, Boots: 1, Replica: 8}, l.member("a2"))
}

func TestLogicRisesWhenTheLastOlderNodeGoesAndNeverFalls(t *testing.T) {
	l := newLedger(t)
	for _, id := range []string{"a", "b", "c"} {
		l.amend(amendment{Admit: &member{ID: id, Name: id, Logic: 2}})
	}
	l.expect(byte(1), l.Logic)
	l.amend(amendment{Remove: memberNamed("d")})
	l.expect(byte(2), l.Logic)
	l.expect(codeTooOld, l.try(amendment{Admit: memberNamed("a")}))
	l.expect(codeTooOld, l.try(amendment{Admit: memberNamed("d")}))
}

func TestOnlyTheLatestRestoreGoesOn(t *testing.T) {
	l, files := newLedger(t), []fsm.File{{Path: "app.yaml"}}
	l.try(amendment{Restore: &restoreStep{Phase: phaseClose}})
	l.amend(amendment{Restore: &restoreStep{Phase: phaseLoad, Version: 1}})
	l.expect(protocol.CodeUnavailable, l.try(amendment{Deploy: &fsm.Deployment{Files: files}}))

	l.try(amendment{Restore: &restoreStep{Phase: phaseClose}})
	l.expect(protocol.CodeNotEmpty, l.try(amendment{Restore: &restoreStep{Phase: phaseOpen, Version: 1}}))
	// The epoch rises even if the clock says otherwise.
	l.amend(amendment{Restore: &restoreStep{Phase: phaseOpen, Version: 2, Files: files, Epoch: 500}})
	l.expect(fsm.Deployment{Version: 3, Files: files, Epoch: 1001}, l.App)
}

func TestARestoreThatLoadedNothingKeepsTheEpoch(t *testing.T) {
	l := newLedger(t)
	l.try(amendment{Restore: &restoreStep{Phase: phaseClose}})
	l.amend(amendment{Restore: &restoreStep{Phase: phaseOpen, Version: 1, Epoch: 5000}})
	l.expect(fsm.Deployment{Version: 2, Epoch: 1000}, l.App)
}
