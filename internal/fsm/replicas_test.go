package fsm_test

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/hashicorp/raft"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/fsm"
	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/internal/spacetest"
	"github.com/synodsync/synod/internal/store"
)

var seeds = flag.Int("seeds", 4, "how many random logs to try")

// A seed is in its subtest's name, so -run replays it.
func TestReplicasAgree(t *testing.T) {
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			h := writeHistory(t, random)
			for _, cacheBytes := range []int{0, 4 << 10, 64 << 20} {
				follow(t, h, random, spacetest.Options{CacheBytes: cacheBytes, Unfounded: cacheBytes == 0})
				follow(t, h, random, spacetest.Options{CacheBytes: cacheBytes, HoldBytes: 1 << (14 + random.IntN(10))})
			}
		})
	}
}

// history is a log, with what its first replica made of it.
type history struct {
	log     []*raft.Log
	replies map[uint64][]string
	sum     store.Checksum
	// snapshots are in order. One is from the middle of an entry.
	snapshots []snapshot
	partial   snapshot
}

type snapshot struct {
	index uint64
	data  []byte
}

func spell(results []any) (replies []string) {
	for _, result := range results {
		if outcome, ok := result.(*fsm.Outcome); ok {
			replies = append(replies, string(render.Reply(outcome.Request, &outcome.Reply).Body))
		} else {
			replies = append(replies, fmt.Sprint(result))
		}
	}
	return replies
}

func writeHistory(t *testing.T, random *rand.Rand) *history {
	const entries = 250
	h := &history{replies: map[uint64][]string{}}
	var leader *spacetest.Shard
	var midEntry bool
	take := hooked{committed: func() {
		view, err := leader.FSM.View(t.Context())
		expect.Must(t, err)
		position := view.Position()
		expect.Must(t, view.Close())
		if midEntry = position.Partial > 0; midEntry || random.IntN(30) == 0 && position.Index < entries*4/5 {
			var data bytes.Buffer
			export(t, leader, &data)
			h.snapshots = append(h.snapshots, snapshot{position.Index, data.Bytes()})
		}
		if midEntry {
			h.partial = h.snapshots[len(h.snapshots)-1]
		}
	}}
	leader = spacetest.Open(t, spacetest.Options{CacheBytes: 1 << 20, Wrap: take.wrap})
	c := spacetest.NewClient(leader)
	workload, large := spacetest.NewWorkload(c, random), random.IntN(entries/2)
	h.replies[leader.FSM.Position().Index] = spell([]any{nil}) // the workload's first deploy
	for i := range entries {
		var list []fsm.Command
		for range 1 + random.IntN(4) {
			list = append(list, commands(t, c, workload.Next())...)
		}
		if i == large {
			// Together these pass the size at which a batch is flushed. They leave nothing behind.
			c.Do("in large")
			list = slices.Concat(commands(t, c, "put a a=x*900000", "put b a=x*900000", "put c a=x*900000", "patch a b=1", "erase"), list)
		}
		replies := spell(leader.Append(list...))
		h.replies[leader.FSM.Position().Index] = replies
	}
	expect.Must(t, leader.Failure)
	h.log, h.sum = leader.Log, export(t, leader, io.Discard)
	h.checkVariety(t)
	return h
}

// checkVariety keeps the test from passing because its workload has gone dull.
func (h *history) checkVariety(t *testing.T) {
	all := strings.Join(slices.Concat(slices.Collect(maps.Values(h.replies))...), "")
	for _, want := range []string{`"applied"`, `"conflict"`, `"noop"`, `"rejected"`, `"mutation_gap"`, `"replayed":true`, `"projections"`, `"pruned"`} {
		if !strings.Contains(all, want) {
			t.Errorf("no reply has %s", want)
		}
	}
	if strings.Contains(all, fsm.ErrPanicked.Error()) || strings.Contains(all, "script_failed") || strings.Contains(all, "compile") || h.partial.data == nil {
		t.Errorf("a request panicked, a script or a deploy failed, or no entry was flushed in its middle")
	}
}

// follower is a replica to which things happen.
type follower struct {
	*spacetest.Shard
	t       *testing.T
	random  *rand.Rand
	options spacetest.Options
	// durable is the entry up to which a power loss may take nothing.
	durable uint64
	// cut, if set, is the disk as a power loss in the middle of an entry left it.
	cut *vfs.MemFS
}

func follow(t *testing.T, h *history, random *rand.Rand, options spacetest.Options) {
	f := &follower{t: t, random: random, options: options}
	// The hook reads from within an apply, where it could never see what is held.
	if options.HoldBytes == 0 {
		f.options.Wrap = hooked{committed: f.cutMidEntry}.wrap
	}
	f.reopen(vfs.NewCrashableMem())
	if f.options.Unfounded {
		f.install(h.partial)
	}
	for last := h.log[len(h.log)-1].Index; f.FSM.Position().Index < last; {
		switch random.IntN(14) {
		case 0:
			f.reopen(f.FS)
		case 1:
			f.reopen(f.losePower())
		case 2:
			expect.Must(t, f.FSM.Sync())
			f.durable = f.FSM.Position().Index
		case 3:
			if i := slices.IndexFunc(h.snapshots, func(s snapshot) bool { return s.index > f.FSM.Position().Index }); i >= 0 {
				f.install(h.snapshots[i])
			}
		default:
			f.applySome(h)
		}
	}
	if got := export(t, f.Shard, io.Discard); got != h.sum {
		t.Errorf("caching %d bytes and holding %d, the state sums to %x, want %x", options.CacheBytes, options.HoldBytes, got, h.sum)
	}
	f.Close()
}

// losePower keeps all that was not synced, or none of it, or some of its blocks.
func (f *follower) losePower() *vfs.MemFS {
	// The clone has its own source, since how much it draws depends on Pebble's timing.
	config := vfs.CrashCloneCfg{UnsyncedDataPercent: 50 * f.random.IntN(3), RNG: rand.New(rand.NewPCG(f.random.Uint64(), 0))}
	return f.FS.(*vfs.MemFS).CrashClone(config)
}

func (f *follower) cutMidEntry() {
	view, err := f.FSM.View(f.t.Context())
	expect.Must(f.t, err)
	if view.Position().Partial > 0 {
		expect.Must(f.t, f.FSM.Sync())
		f.cut = f.losePower()
	}
	expect.Must(f.t, view.Close())
}

func (f *follower) reopen(fs vfs.FS) {
	if f.Shard != nil {
		f.Close()
	}
	f.options.FS, f.cut = fs, nil
	f.Shard = spacetest.Open(f.t, f.options)
	if index := f.FSM.Position().Index; index < f.durable {
		f.t.Fatalf("it came back at entry %d, though %d was durable", index, f.durable)
	}
}

func (f *follower) install(s snapshot) {
	install(f.t, f.Shard, s.data)
	f.durable = s.index
}

func (f *follower) applySome(h *history) {
	at := f.FSM.Position()
	// After a restart, raft may hand over entries that are applied already.
	next := int(at.Index - fsm.FoundingIndex)
	logs := h.log[max(0, next-f.random.IntN(3)):min(len(h.log), next+1+f.random.IntN(12))]
	for i, result := range f.FSM.ApplyBatch(logs) {
		expect.Must(f.t, f.Failure)
		index := logs[i].Index
		if index <= at.Index {
			continue
		}
		got, want := spell(result.([]any)), h.replies[index]
		if index == at.Index+1 {
			got, want = got[at.Partial:], want[at.Partial:]
		}
		if !slices.Equal(got, want) {
			f.t.Fatalf("entry %d got the replies\n%.500q, want\n%.500q", index, got, want)
		}
	}
	if f.cut != nil {
		f.reopen(f.cut)
	}
}
