package shard

import (
	"bytes"
	"context"
	"log/slog"
	"net"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/hashicorp/raft"

	"github.com/synodsync/synod/internal/disk"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/fsm"
	"github.com/synodsync/synod/internal/peer"
	"github.com/synodsync/synod/internal/raftlog"
	"github.com/synodsync/synod/internal/secret"
	"github.com/synodsync/synod/internal/store"
)

// Each test runs one real replica, self. The test plays the others.
var self, second, third = ID{"self", 1}, ID{"second", 2}, ID{"third", 3}

const patience = time.Minute

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain for " + what)
		}
	}
}

// tape is a machine whose state is all its commands, joined.
type tape struct{ text []byte }

func readTape(view *store.View) []byte {
	var row fsm.Settings
	view.Own(store.TagSettings, &row)
	return row.SealKey
}

func (m *tape) Load(view *store.View) error {
	m.text = readTape(view)
	return nil
}

func (m *tape) Apply(batch *store.Batch, _ fsm.Stamp, command []byte) any {
	m.text = append(m.text, command...)
	batch.PutOwn(store.TagSettings, &fsm.Settings{SealKey: m.text})
	return string(command)
}

func (*tape) Committed() {}

// rig is a replica's disk, and the replica once it has been started.
type rig struct {
	*Replica
	t       *testing.T
	fs      *vfs.MemFS
	entries *slowStore
	config  Config
	members raft.Configuration
	// others says where each node that the test plays listens.
	others map[string]string
}

func newRig(t *testing.T, voters []ID, learners ...ID) *rig {
	r := openRig(t, vfs.NewCrashableMem())
	r.members = Members(voters, learners)
	expect.Must(t, r.config.FSM.Found(r.members, func(*store.Batch) {}))
	return r
}

func openRig(t *testing.T, fs *vfs.MemFS) *rig {
	fail, logger := func(err error) { t.Error(err) }, slog.New(slog.DiscardHandler)
	d := disk.Disk{FS: fs, Log: logger, Fail: fail}
	logs, logsErr := raftlog.OpenShared(d, "log")
	db, dbErr := store.Open(d, "state")
	expect.Must(t, logsErr, dbErr)
	t.Cleanup(func() { expect.Must(t, logs.Close(), db.Close()) })
	state, stateErr := fsm.New(fsm.Config{DB: db, Span: store.DirectorySpan(), Machine: new(tape), HoldBytes: 1 << 20, Log: logger, Fail: fail})
	entries := &slowStore{Store: logs.Replica(self.Number)}
	log, logErr := raftlog.New(entries, raftlog.NewWatchdog(fail, func(time.Duration) {}))
	expect.Must(t, stateErr, logErr)
	return &rig{t: t, fs: fs, entries: entries, others: map[string]string{}, config: Config{
		ID: self, FSM: state, Log: log, KeepLogBytes: 1 << 20, ElectionTimeout: 500 * time.Millisecond, Now: time.Now, Logger: logger, Fail: fail,
		Condition: func() Condition { return Condition{} }, Logic: func() byte { return fsm.Logic }, Led: func() {}, Installed: func() {},
	}}
}

// afterPowerLoss returns a rig on what this one has synced.
func (r *rig) afterPowerLoss() *rig { return openRig(r.t, r.fs.CrashClone(vfs.CrashCloneCfg{})) }

func (r *rig) network(node string) *peer.Network {
	network := peer.New(peer.Config{
		Node: node, Cluster: func() string { return "c" }, Resolve: func(node string) string { return r.others[node] },
		Dial: new(net.Dialer).DialContext, Secrets: secret.Of("shared"), Log: r.config.Logger,
	})
	r.t.Cleanup(network.Close)
	return network
}

func (r *rig) tryStart() (err error) {
	if r.Replica, err = NewHost(r.network(self.Node)).Start(r.config); err == nil {
		r.t.Cleanup(r.Close)
	}
	return err
}

func (r *rig) start() *rig {
	expect.Must(r.t, r.tryStart())
	return r
}

// applied returns the tape once the entry at index has been applied.
func (r *rig) applied(index uint64) string {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), patience)
	defer cancel()
	expect.Must(r.t, r.config.FSM.Await(ctx, index))
	view, err := r.config.FSM.View(context.Background())
	expect.Must(r.t, err)
	text := readTape(view)
	expect.Must(r.t, view.Close())
	return string(text)
}

func (r *rig) bounds() []uint64 {
	first, last := r.config.Log.Bounds()
	return []uint64{first, last}
}

// letters returns an entry of this term for each letter, from the index first on.
func letters(first, term uint64, text string) (entries []entry) {
	for i := range text {
		data := (&fsm.Entry{Logic: fsm.Logic, Commands: [][]byte{{text[i]}}}).Encode()
		entries = append(entries, entry{Index: first + uint64(i), Term: term, Type: uint8(raft.LogCommand), Data: data})
	}
	return entries
}

// stage gives the rig a snapshot of a group that has applied these entries.
func (r *rig) stage(term uint64, entries []entry) (*snapshotOffer, *store.Staged) {
	r.t.Helper()
	source := openRig(r.t, vfs.NewMem()).config.FSM
	expect.Must(r.t, source.Found(r.members, func(*store.Batch) {}))
	for _, e := range entries {
		source.Apply(&raft.Log{Index: e.Index, Term: e.Term, Data: e.Data})
	}
	view, err := source.View(context.Background())
	expect.Must(r.t, err)
	var export bytes.Buffer
	_, err = view.Export(&export)
	expect.Must(r.t, err, view.Close())
	staged, err := r.config.FSM.Stage(&export)
	expect.Must(r.t, err)
	return &snapshotOffer{From: second.String(), Term: term, Index: staged.Position.Index, IndexTerm: staged.Position.Term}, staged
}
