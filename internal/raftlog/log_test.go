package raftlog

import (
	"bytes"
	"log/slog"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/hashicorp/raft"

	"github.com/synodsync/synod/internal/disk"
	"github.com/synodsync/synod/internal/expect"
)

// fixture is a log that can be opened again, as after a crash.
type fixture struct {
	*Log
	reopenStore func() Store
	failures    []error
}

func (f *fixture) reopen(t *testing.T) {
	t.Helper()
	var err error
	f.Log, err = New(f.reopenStore(), NewWatchdog(func(err error) { f.failures = append(f.failures, err) }, func(time.Duration) {}))
	expect.Must(t, err)
}

func openShared(t *testing.T, fs vfs.FS) *Shared {
	t.Helper()
	shared, err := OpenShared(disk.Disk{FS: fs, Log: slog.New(slog.DiscardHandler), Fail: func(err error) { t.Error(err) }}, "log")
	expect.Must(t, err)
	t.Cleanup(func() { expect.Must(t, shared.Close()) })
	return shared
}

// onBothStores runs a test on bolt, and on Pebble with a power loss at each reopening.
func onBothStores(t *testing.T, test func(*testing.T, *fixture)) {
	t.Parallel()
	run := func(t *testing.T, reopen func() Store) {
		f := &fixture{reopenStore: reopen}
		f.reopen(t)
		test(t, f)
	}
	t.Run("shared", func(t *testing.T) {
		fs := vfs.NewCrashableMem()
		run(t, func() Store {
			fs = fs.CrashClone(vfs.CrashCloneCfg{})
			return openShared(t, fs).Replica(7)
		})
	})
	t.Run("bolt", func(t *testing.T) {
		path, closeStore := filepath.Join(t.TempDir(), "log.db"), func() error { return nil }
		t.Cleanup(func() { expect.Must(t, closeStore()) })
		run(t, func() Store {
			expect.Must(t, closeStore())
			store, err := OpenBolt(path)
			expect.Must(t, err)
			closeStore = store.Close
			return store
		})
	})
}

// entries returns those from first to last, each taking size bytes of the log.
func entries(first, last, term uint64, size int) (logs []*raft.Log) {
	for index := first; index <= last; index++ {
		logs = append(logs, &raft.Log{Index: index, Term: term, Data: bytes.Repeat([]byte{byte(index + term)}, size-entryOverheadBytes)})
	}
	return logs
}

func wantEntries(t *testing.T, l *Log, want []*raft.Log) {
	t.Helper()
	var got []*raft.Log
	var size int64
	first, last := l.Bounds()
	for index := first; index <= last && index > 0; index++ {
		log := new(raft.Log)
		expect.Must(t, l.GetLog(index, log))
		if got = append(got, log); index > first {
			size += int64(entryOverheadBytes + len(log.Data))
		}
	}
	if diff := cmp.Diff(want, got, cmp.Comparer(bytes.Equal), cmpopts.IgnoreFields(raft.Log{}, "AppendedAt")); diff != "" {
		t.Fatalf("entries (-want +got):\n%s", diff)
	}
	if l.Bytes() != size {
		t.Errorf("it counts %d bytes, and has %d", l.Bytes(), size)
	}
	for _, index := range []uint64{0, first - 1, last + 1} {
		//nolint:errorlint // raft compares this error by identity.
		if err := l.GetLog(index, new(raft.Log)); err != raft.ErrLogNotFound {
			t.Errorf("entry %d, outside %d to %d, gave %v", index, first, last, err)
		}
	}
}

func TestRandomUseMatchesAList(t *testing.T) {
	onBothStores(t, func(t *testing.T, f *fixture) {
		random := rand.New(rand.NewPCG(1, 2))
		wantEntries(t, f.Log, nil)
		want := entries(3, 2*tailEntries, 1, 100)
		expect.Must(t, f.StoreLogs(want))
		for term := uint64(2); term < 50; term++ {
			last, kept := want[len(want)-1].Index, 1+random.IntN(len(want))
			switch random.IntN(8) {
			case 0, 1:
				if kept < len(want) {
					expect.Must(t, f.DeleteRange(want[kept].Index, last))
				}
				want = want[:kept]
			case 2, 3:
				expect.Must(t, f.Trim(want[kept-1].Index, 0, new(sync.Mutex)))
				want = want[kept-1:]
			case 4:
				want = []*raft.Log{{Index: want[kept-1].Index + uint64(random.IntN(20)), Term: term, Type: raft.LogNoop}}
				expect.Must(t, f.Reset(want[0].Index, term))
			}
			wantEntries(t, f.Log, want)
			next := want[len(want)-1].Index + 1
			added := entries(next, next+uint64(random.IntN(20)), term, entryOverheadBytes+random.IntN(500))
			expect.Must(t, f.StoreLogs(added))
			if want = append(want, added...); random.IntN(4) == 0 {
				f.reopen(t)
			}
			wantEntries(t, f.Log, want)
		}
		expect.Must(t, f.failures...)
	})
}

func TestTrimmingKeepsEnoughBytesAndWhatIsNeeded(t *testing.T) {
	onBothStores(t, func(t *testing.T, f *fixture) {
		all := append(entries(1, 10, 1, 10_000), entries(11, 30, 1, 100)...)
		expect.Must(t, f.StoreLogs(all))
		for _, step := range []struct {
			keepIndex, wantFirst uint64
			keepBytes            int64
		}{
			{keepIndex: 30, keepBytes: 1 << 20, wantFirst: 1},
			{keepIndex: 3, keepBytes: 0, wantFirst: 3},
			{keepIndex: 2, keepBytes: 0, wantFirst: 3},
			{keepIndex: 30, keepBytes: 22_000, wantFirst: 8},
			{keepIndex: 30, keepBytes: 501, wantFirst: 24},
			{keepIndex: 30, keepBytes: 0, wantFirst: 30},
		} {
			expect.Must(t, f.Trim(step.keepIndex, step.keepBytes, new(sync.Mutex)))
			wantEntries(t, f.Log, all[step.wantFirst-1:])
		}
	})
}

func TestTheTailInMemoryIsBoundedInBytes(t *testing.T) {
	onBothStores(t, func(t *testing.T, f *fixture) {
		all := entries(1, 8, 1, tailBytes/2)
		expect.Must(t, f.StoreLogs(all))
		if len(f.tail) > 3 {
			t.Errorf("%d large entries stay in memory", len(f.tail))
		}
		wantEntries(t, f.Log, all)
	})
}

func TestAGapStopsTheNode(t *testing.T) {
	onBothStores(t, func(t *testing.T, f *fixture) {
		expect.Must(t, f.StoreLogs(entries(1, 2, 1, 100)))
		if err := f.StoreLogs(entries(4, 4, 1, 100)); err == nil || len(f.failures) != 1 {
			t.Errorf("got %v and the failures %v", err, f.failures)
		}
		wantEntries(t, f.Log, entries(1, 2, 1, 100))
	})
}

func TestADamagedEntryStopsTheNode(t *testing.T) {
	onBothStores(t, func(t *testing.T, f *fixture) {
		var stored raft.Log
		expect.Must(t, f.StoreLogs(entries(1, 3, 1, 100)), f.store.GetLog(2, &stored))
		stored.Data[0]++
		expect.Must(t, f.store.StoreLog(&stored))
		f.tail = nil
		if err := f.GetLog(2, new(raft.Log)); !disk.IsCorrupt(err) || len(f.failures) != 1 {
			t.Errorf("got %v and the failures %v", err, f.failures)
		}
	})
}

func TestAnEntryThatIsCutShortIsCorrupt(t *testing.T) {
	t.Parallel()
	entries := openShared(t, vfs.NewMem()).Replica(7).(*section)
	expect.Must(t, entries.db.Set(entries.entryKey(1), []byte("short"), nil))
	if err := entries.GetLog(1, new(raft.Log)); !disk.IsCorrupt(err) {
		t.Errorf("got %v", err)
	}
}

func TestAVoteIsStoredWholeOrNotAtAll(t *testing.T) {
	onBothStores(t, func(t *testing.T, f *fixture) {
		wantVote := func(wantTerm uint64, wantCandidate string) {
			t.Helper()
			f.reopen(t)
			term, termErr := f.GetUint64([]byte(raftVoteTerm))
			candidate, candidateErr := f.Get([]byte(raftVoteCandidate))
			if expect.Must(t, termErr, candidateErr); term != wantTerm || string(candidate) != wantCandidate {
				t.Errorf("the vote is for %q in term %d, want %q in %d", candidate, term, wantCandidate, wantTerm)
			}
		}
		wantVote(0, "")
		expect.Must(t, f.SetUint64([]byte(raftVoteTerm), 4), f.Set([]byte(raftVoteCandidate), []byte("a")))
		wantVote(4, "a")
		// The node crashes between raft's two writes.
		expect.Must(t, f.SetUint64([]byte(raftTerm), 5), f.SetUint64([]byte(raftVoteTerm), 5))
		wantVote(4, "a")
		if term, err := f.Term(); term != 5 || err != nil {
			t.Errorf("the term is %d, with %v", term, err)
		}
	})
}

func TestReplicasOfTheSharedStoreAreApart(t *testing.T) {
	t.Parallel()
	shared := openShared(t, vfs.NewMem())
	open := func(number uint32) *Log {
		l, err := New(shared.Replica(number), NewWatchdog(func(err error) { t.Error(err) }, func(time.Duration) {}))
		expect.Must(t, err)
		return l
	}
	for number := uint32(255); number <= 257; number++ {
		l := open(number)
		expect.Must(t, l.StoreLogs(entries(1, 3, uint64(number), 100)), l.SetTerm(uint64(number)))
	}
	expect.Must(t, shared.Drop(256))
	for number, want := range map[uint32][]*raft.Log{255: entries(1, 3, 255, 100), 256: nil, 257: entries(1, 3, 257, 100)} {
		l := open(number)
		wantEntries(t, l, want)
		if term, err := l.Term(); err != nil || (term == uint64(number)) != (want != nil) {
			t.Errorf("replica %d has term %d, with %v", number, term, err)
		}
	}
}

func TestABoltFileOfANewerFormatIsRefused(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "log.db")
	store, err := OpenBolt(path)
	expect.Must(t, err)
	expect.Must(t, store.Set([]byte("format"), []byte("999")), store.Close())
	if _, err := OpenBolt(path); err == nil || !strings.Contains(err.Error(), "run a newer Synod") {
		t.Errorf("got %v", err)
	}
}

func TestEntriesInFilesAreTrimmedWithNoCompaction(t *testing.T) {
	t.Parallel()
	fs := vfs.NewCrashableMem()
	shared := openShared(t, fs)
	const rounds, replicas, kept = 24, 3, 12
	var logs []*fixture
	for number := range uint32(replicas) {
		logs = append(logs, &fixture{reopenStore: func() Store { return shared.Replica(number) }})
		logs[number].reopen(t)
	}
	for index := uint64(1); index <= rounds; index++ {
		for _, f := range logs {
			expect.Must(t, f.StoreLogs(entries(index, index, 1, 64<<10)))
		}
		expect.Must(t, shared.db.Flush())
		for _, f := range logs {
			expect.Must(t, f.Trim(max(index, kept)-kept+1, 0, new(sync.Mutex)))
		}
	}
	expect.Equal(t, "bytes rewritten", shared.db.Metrics().Total().TableBytesCompacted, 0)

	shared = openShared(t, fs.CrashClone(vfs.CrashCloneCfg{}))
	for _, f := range logs {
		f.reopen(t)
		first, last := f.Bounds()
		expect.Equal(t, "the bounds after a power loss", []uint64{first, last}, []uint64{rounds - kept + 1, rounds})
	}
}
