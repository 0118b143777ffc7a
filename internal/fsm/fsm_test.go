package fsm_test

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/raft"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/fsm"
	"github.com/synodsync/synod/internal/spacetest"
	"github.com/synodsync/synod/internal/store"
)

func export(t *testing.T, shard *spacetest.Shard, to io.Writer) store.Checksum {
	t.Helper()
	view, err := shard.FSM.View(t.Context())
	expect.Must(t, err)
	sum, err := view.Export(to)
	expect.Must(t, errors.Join(err, view.Close()))
	return sum
}

func commands(t *testing.T, c *spacetest.Client, steps ...string) (list []fsm.Command) {
	t.Helper()
	for _, step := range steps {
		command, problem := c.Command(step)
		if problem != nil {
			t.Fatalf("%s: %v", step, problem)
		}
		list = append(list, command)
	}
	return list
}

func wantReply(t *testing.T, c *spacetest.Client, step string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, c.Do(step)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", step, diff)
	}
}

// hooked is a machine that calls out after each command and each commit.
type hooked struct {
	fsm.Machine
	applied   func(*store.Batch, fsm.Stamp)
	committed func()
}

func (h hooked) wrap(machine fsm.Machine) fsm.Machine {
	h.Machine = machine
	return h
}

func (h hooked) Apply(batch *store.Batch, stamp fsm.Stamp, command []byte) any {
	result := h.Machine.Apply(batch, stamp, command)
	if h.applied != nil {
		h.applied(batch, stamp)
	}
	return result
}

func (h hooked) Committed() {
	if h.Machine.Committed(); h.committed != nil {
		h.committed()
	}
}

func TestPanicUndoesOnlyItsRequest(t *testing.T) {
	for _, doomed := range []string{"push q1 update n@2 a=9; q2 create m", "put n key:k", "erase", "prune 2"} {
		t.Run(doomed, func(t *testing.T) {
			second := hooked{applied: func(_ *store.Batch, stamp fsm.Stamp) {
				if stamp.Ordinal == 1 {
					panic("planted")
				}
			}}
			c := spacetest.NewClient(spacetest.Open(t, spacetest.Options{CacheBytes: 1 << 20, Wrap: second.wrap}))
			wantReply(t, c, "given push p1 create n a=1")
			results := c.Append(commands(t, c, "push p2 update n@1 a=2", doomed, "push p3 update n@2 b=3")...)
			if err, _ := results[1].(error); !errors.Is(err, fsm.ErrPanicked) || c.Failure != nil {
				t.Errorf("got %v and the failure %v, want %v alone", results[1], c.Failure, fsm.ErrPanicked)
			}

			spared := spacetest.NewClient(spacetest.Open(t, spacetest.Options{}))
			wantReply(t, spared, "given push p1 create n a=1")
			spared.Append(commands(t, spared, "push p2 update n@1 a=2", "push p3 update n@2 b=3")...)
			if got, want := export(t, c.Shard, io.Discard), export(t, spared.Shard, io.Discard); got != want {
				t.Errorf("the state sums to %x, but to %x without the request", got, want)
			}
			wantReply(t, c, "get n", "n@3{a=2@2 b=3@3}")
		})
	}
}

func TestCommandsThatCannotRunChangeNothing(t *testing.T) {
	c := spacetest.NewClient(spacetest.Open(t, spacetest.Options{}))
	list := commands(t, c, "put before", "app\ncollections: {notes: {}}", "put after", "app\ncollections: {other: {}}", "app\nunknown: 1")
	list[4].Deploy.Version++
	results := c.Append(list...)
	if err, _ := results[2].(error); !errors.Is(err, fsm.ErrOtherApp) {
		t.Errorf("a request from before the deploy got %v, want %v", results[2], fsm.ErrOtherApp)
	}
	if _, refused := results[4].(error); !refused || c.Spaces.Running().App.Version != 1 {
		t.Errorf("a broken app got %v, and version %d runs", results[4], c.Spaces.Running().App.Version)
	}
	wantReply(t, c, "list notes", "before@1{}")
}

func TestReadErrorStopsTheFSM(t *testing.T) {
	c := spacetest.NewClient(spacetest.Open(t, spacetest.Options{}))
	batch := c.DB.NewBatch(spacetest.Span(), 0)
	batch.Space(c.Space).Put(engine.RecordKey("notes", "damaged"), new(engine.Receipt))
	expect.Must(t, batch.Settle(c.FSM.Position()))
	expect.Must(t, batch.Write())
	before := export(t, c.Shard, io.Discard)

	// Were the error taken for an absent record, the create would be applied.
	for _, steps := range [][]string{{"put before", "push p1 create damaged", "put after"}, {"put later"}} {
		if results := c.Append(commands(t, c, steps...)...); results != nil {
			t.Errorf("%q got the results %v, want none", steps, results)
		}
	}
	if c.Failure == nil || !strings.Contains(c.Failure.Error(), "read state") {
		t.Errorf("it stopped with %v, want the read error", c.Failure)
	}
	if after := export(t, c.Shard, io.Discard); after != before || c.FSM.Position().Index != fsm.FoundingIndex {
		t.Errorf("the state changed, and is at entry %d", c.FSM.Position().Index)
	}
}

func TestUnreadableEntryStopsTheFSM(t *testing.T) {
	good := sampleEntry.Encode()
	for name, test := range map[string]struct {
		data []byte
		want string
	}{
		"newer format": {[]byte{fsm.Format + 1, fsm.Logic}, "run a newer Synod"},
		"newer logic":  {append([]byte{fsm.Format, fsm.Logic + 1}, good[2:]...), "run a newer Synod"},
		"cut short":    {good[:len(good)-1], "damaged"},
		"empty":        {nil, "damaged"},
	} {
		shard := spacetest.Open(t, spacetest.Options{})
		result := shard.FSM.Apply(&raft.Log{Index: 3, Term: 1, Data: test.data})
		if result != nil || shard.Failure == nil || !strings.Contains(shard.Failure.Error(), test.want) || shard.FSM.Position().Index != fsm.FoundingIndex {
			t.Errorf("%s: got %v and the failure %v at entry %d", name, result, shard.Failure, shard.FSM.Position().Index)
		}
	}
}

func TestCheckpointIsTheStateAsOfItsEntry(t *testing.T) {
	c := spacetest.NewClient(spacetest.Open(t, spacetest.Options{}))
	wantReply(t, c, "given put n a=1")
	checkpoint := &raft.Log{Index: 4, Term: 1, Data: (&fsm.Entry{Logic: fsm.Logic, Checkpoint: true}).Encode()}
	c.FSM.Apply(checkpoint)
	want := export(t, c.Shard, io.Discard)
	wantReply(t, c, "given put n a=2")

	follower := spacetest.Open(t, spacetest.Options{})
	follower.FSM.ApplyBatch([]*raft.Log{c.Log[0], checkpoint, c.Log[1]})
	if got, err := follower.FSM.Checksum(t.Context(), 4); got != want || err != nil {
		t.Errorf("got %x, %v, want %x", got, err, want)
	}
	if _, err := follower.FSM.Checksum(t.Context(), 4); !errors.Is(err, fsm.ErrNoCheckpoint) {
		t.Errorf("asking again: got %v, want %v", err, fsm.ErrNoCheckpoint)
	}
}

func install(t *testing.T, shard *spacetest.Shard, snapshot []byte) {
	t.Helper()
	staged, err := shard.FSM.Stage(bytes.NewReader(snapshot))
	expect.Must(t, err)
	defer staged.Discard()
	expect.Must(t, shard.FSM.Install(staged))
}
