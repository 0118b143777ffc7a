package store_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/synodsync/synod/internal/disk"
	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/store"
)

func newDisk(tb testing.TB) disk.Disk {
	return disk.Disk{FS: vfs.NewMem(), Log: slog.New(slog.DiscardHandler), Fail: func(err error) { tb.Error(err) }}
}

func open(tb testing.TB, d disk.Disk) *store.DB {
	db, err := store.Open(d, "state")
	expect.Must(tb, err)
	tb.Cleanup(func() { expect.Must(tb, db.Close()) })
	return db
}

var (
	whole     = store.ShardSpan(0, store.Slots-1)
	lowerHalf = store.ShardSpan(0, store.Slots/2-1)
	upperHalf = store.ShardSpan(store.Slots/2, store.Slots-1)
)

// write gives each space a record, as of the entry at index.
func write(tb testing.TB, db *store.DB, span store.Span, index uint64, spaces ...string) {
	batch := db.NewBatch(span, 0)
	for _, space := range spaces {
		batch.Space(space).Put(engine.RecordKey("notes", "n"), &engine.Record{Version: 1})
	}
	expect.Must(tb, batch.Settle(store.Position{Index: index, Term: 1}))
	expect.Must(tb, batch.Write())
}

func export(tb testing.TB, db *store.DB, span store.Span) []byte {
	view, err := db.View(span)
	expect.Must(tb, err)
	var out bytes.Buffer
	_, err = view.Export(&out)
	expect.Must(tb, errors.Join(err, view.Close()))
	return out.Bytes()
}

func sample(tb testing.TB) []byte {
	db := open(tb, newDisk(tb))
	write(tb, db, whole, 7, "a", "b")
	return export(tb, db, whole)
}

// spell writes an export with the right checksum, whatever its rows.
func spell(format byte, chunks ...[]byte) []byte {
	data := []byte{format}
	for _, chunk := range append(chunks, nil) {
		data = append(binary.AppendUvarint(data, uint64(len(chunk))), chunk...)
	}
	sum := sha256.Sum256(data)
	return append(data, sum[:]...)
}

func TestDamagedExportsAreRefused(t *testing.T) {
	good := sample(t)
	damaged := [][]byte{spell(store.Format)}
	for i := range good {
		damaged = append(damaged, good[:i])
		// The first byte is the format.
		for _, bit := range []byte{0x01, 0x80}[:min(i, 2)] {
			flipped := bytes.Clone(good)
			flipped[i] ^= bit
			damaged = append(damaged, flipped)
		}
	}
	d := newDisk(t)
	db := open(t, d)
	for _, data := range damaged {
		if _, err := db.Stage(whole, bytes.NewReader(data)); !errors.Is(err, store.ErrDamaged) {
			t.Errorf("staging %x: got %v, want %v", data, err, store.ErrDamaged)
		}
	}
	if _, err := db.Stage(upperHalf, bytes.NewReader(good)); !errors.Is(err, store.ErrDamaged) {
		t.Errorf("staging another group's state: got %v, want %v", err, store.ErrDamaged)
	}
	if left, err := d.FS.List("state/staging"); err != nil || len(left) > 0 {
		t.Errorf("files left behind: %v, %v", left, err)
	}
}

func TestInstallReplacesOneGroupOnly(t *testing.T) {
	var lower, upper []string
	for _, name := range strings.Fields("a b c d e f g h") {
		if store.Slot(name) < store.Slots/2 {
			lower = append(lower, name)
		} else {
			upper = append(upper, name)
		}
	}
	from, to := open(t, newDisk(t)), open(t, newDisk(t))
	write(t, from, lowerHalf, 9, lower[0])
	write(t, to, lowerHalf, 3, lower[1:]...)
	write(t, to, upperHalf, 4, upper...)
	write(t, to, store.DirectorySpan(), 5)
	want := [][]byte{export(t, from, lowerHalf), export(t, to, upperHalf), export(t, to, store.DirectorySpan())}

	staged, err := to.Stage(lowerHalf, bytes.NewReader(want[0]))
	expect.Must(t, err)
	defer staged.Discard()
	expect.Must(t, staged.Install())
	got := [][]byte{export(t, to, lowerHalf), export(t, to, upperHalf), export(t, to, store.DirectorySpan())}
	if !slices.EqualFunc(got, want, bytes.Equal) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNewerFormatsAreRefused(t *testing.T) {
	d := newDisk(t)
	newer, err := d.Open("state", store.Format+1, new(pebble.Options))
	expect.Must(t, err)
	expect.Must(t, newer.Close())
	_, openErr := store.Open(d, "state")
	_, stageErr := open(t, newDisk(t)).Stage(whole, bytes.NewReader(spell(store.Format+1)))
	for _, err := range []error{openErr, stageErr} {
		if err == nil || errors.Is(err, store.ErrDamaged) || !strings.Contains(err.Error(), "this Synod reads format 1") {
			t.Errorf("got %v, want a refusal that names the format", err)
		}
	}
	// The refusal left it as it was, and unlocked.
	newer, err = d.Open("state", store.Format+1, new(pebble.Options))
	expect.Must(t, err)
	expect.Must(t, newer.Close())
}

func FuzzReadExport(f *testing.F) {
	f.Add(sample(f))
	f.Add(spell(store.Format, []byte("b"), nil, []byte("a"), nil))
	f.Add([]byte{store.Format, 0xff, 0xff, 0xff, 0x7f})
	f.Fuzz(func(t *testing.T, data []byte) {
		// The fuzzer cannot guess a checksum, so it also gets the right one.
		sum := sha256.Sum256(data)
		for _, data := range [][]byte{data, slices.Concat(data, sum[:])} {
			var chunks [][]byte
			err := store.ReadExport(bytes.NewReader(data), func(key, value []byte) error {
				if n := len(chunks); n > 0 && bytes.Compare(chunks[n-2], key) >= 0 {
					t.Fatalf("key %q came after %q", key, chunks[n-2])
				}
				chunks = append(chunks, bytes.Clone(key), bytes.Clone(value))
				return nil
			})
			if want := spell(store.Format, chunks...); err == nil && !bytes.Contains(data, want[len(want)-sha256.Size:]) {
				t.Fatalf("%x was read as %q, whose checksum it lacks", data, chunks)
			}
		}
	})
}
