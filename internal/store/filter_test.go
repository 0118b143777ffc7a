package store

import (
	"bytes"
	"log/slog"
	"strconv"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/synodsync/synod/internal/disk"
	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/expect"
)

// ledger writes a receipt, a commit and a record at each step, as a push does.
type ledger struct {
	t     *testing.T
	db    *DB
	batch *Batch
	steps int
}

func newLedger(t *testing.T) *ledger {
	db, err := Open(disk.Disk{FS: vfs.NewMem(), Log: slog.New(slog.DiscardHandler), Fail: func(err error) { t.Error(err) }}, "state")
	expect.Must(t, err)
	l := &ledger{t: t, db: db, batch: db.NewBatch(ShardSpan(0, Slots-1), 1<<20)}
	t.Cleanup(func() {
		l.batch.Close()
		expect.Must(t, db.Close())
	})
	return l
}

func (l *ledger) space(step int) engine.State { return l.batch.Space(strconv.Itoa(step % 7)) }

func (l *ledger) has(step int) [2]bool {
	id := strconv.Itoa(step)
	return [2]bool{engine.GetReceipt(l.space(step), id) != nil, engine.GetRecord(l.space(step), "notes", id) != nil}
}

func (l *ledger) step() {
	l.steps++
	expect.Equal(l.t, "whether a new id is known", l.has(l.steps), [2]bool{})
	id, space := strconv.Itoa(l.steps), l.space(l.steps)
	space.Put(engine.Key{Table: engine.TableReceipt, Names: [3]string{id}}, &engine.Receipt{Commit: int64(l.steps)})
	space.Put(engine.CommitKey(int64(l.steps)), new(engine.Commit))
	space.Put(engine.RecordKey("notes", id), new(engine.Record))
	expect.Must(l.t, l.batch.Settle(Position{Index: uint64(l.steps)}))
}

// filtered goes on until there is a filter, and a while after.
func (l *ledger) filtered() {
	for l.batch.filter.bits == nil {
		if l.step(); l.batch.filter.scan != nil && l.steps%100 == 0 {
			<-l.batch.filter.scan.done
		}
	}
	for range 200 {
		l.step()
	}
	expect.Must(l.t, l.batch.Write())
}

func (l *ledger) wantAll() {
	for step := 1; step <= l.steps; step++ {
		if got := l.has(step); got != [2]bool{true, true} {
			l.t.Fatalf("of the receipt and the record of step %d, it finds %v", step, got)
		}
	}
}

func TestTheFilterSparesLookupsAndHidesNothing(t *testing.T) {
	l := newLedger(t)
	l.filtered()
	if misses := l.batch.filter.misses; misses > 10 {
		t.Errorf("%d of 400 lookups of new ids reached the database", misses)
	}
	l.wantAll()
}

func TestTheFilterDoesNotOutliveAnInstall(t *testing.T) {
	source, l := newLedger(t), newLedger(t)
	l.filtered()
	for source.steps < l.steps+100 {
		source.step()
	}
	expect.Must(t, source.batch.Write())
	view, err := source.db.View(source.batch.span)
	expect.Must(t, err)
	var export bytes.Buffer
	_, err = view.Export(&export)
	expect.Must(t, err, view.Close())
	staged, err := l.db.Stage(l.batch.span, &export)
	expect.Must(t, err)

	l.batch.Forget()
	expect.Must(t, staged.Install())
	l.steps = source.steps
	l.wantAll()
	l.filtered()
	l.wantAll()
}

func TestARestoredRowIsReadAtOnce(t *testing.T) {
	l := newLedger(t)
	l.filtered()
	row, err := new(engine.Record).MarshalMsg(nil)
	expect.Must(t, err)
	l.batch.PutPortable("restored", []byte("rnotes\x00n\x00"), row)
	// A replica that lags may apply a restore and the next request in one batch.
	for i, next := range []func() error{func() error { return l.batch.Settle(Position{Index: 1}) }, l.batch.Write, l.batch.Err} {
		if engine.GetRecord(l.batch.Space("restored"), "notes", "n") == nil {
			t.Errorf("the record is missing after %d steps towards the database", i)
		}
		expect.Must(t, next())
	}
}

func TestTheFilterGrowsWithItsKeys(t *testing.T) {
	l := newLedger(t)
	l.filtered()
	before := len(l.batch.filter.bits)
	for i := range before*keysPerWord + 1 {
		l.batch.filter.add(uint64(i))
	}
	l.step()
	<-l.batch.filter.scan.done
	l.step()
	expect.Equal(t, "its words", len(l.batch.filter.bits), 4*before)
	l.wantAll()
}
