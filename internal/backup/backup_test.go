package backup

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

const rowsFormat = 1

// content is all that a backup holds. Its rows are written with the last shard.
type content struct {
	Header Header
	Shards []Shard
	Rows   []Row
}

func sample() content {
	return content{
		Header: Header{Rows: rowsFormat, Cluster: "c1", Time: time.Unix(1798880400, 0).UTC(), Epoch: 7, Shards: 2, App: map[string]string{"app.yaml": "game: x"}},
		Shards: []Shard{{ID: 0, Warning: "lost"}, {ID: 1}},
		Rows:   []Row{{Space: []byte("s"), Value: []byte("summary")}, {Space: []byte("s"), Key: []byte("k\x00"), Value: []byte{0, 0xff}}},
	}
}

// encode ignores the writer's errors, since the last call returns the first.
func encode(t testing.TB, c content) []byte {
	t.Helper()
	var file bytes.Buffer
	w := NewWriter(&file, c.Header)
	for _, shard := range c.Shards {
		_ = w.Shard(shard)
	}
	for _, row := range c.Rows {
		_ = w.Row(row)
	}
	if err := w.End(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// decode also returns the rows that came before an error.
func decode(file io.Reader) (c content, err error) {
	r, err := NewReader(file, rowsFormat)
	if err != nil {
		return c, err
	}
	err = r.Rows(func(row Row) error {
		c.Rows = append(c.Rows, Row{bytes.Clone(row.Space), bytes.Clone(row.Key), bytes.Clone(row.Value)})
		return nil
	})
	c.Header, c.Shards = r.Header, r.Shards
	return c, err
}

func TestRoundTrip(t *testing.T) {
	want := sample()
	for _, size := range []int{rowsBytes - 1, 1, 3 * rowsBytes, 0} {
		want.Rows = append(want.Rows, Row{Space: []byte("large"), Key: []byte("k"), Value: bytes.Repeat([]byte{'v'}, size)})
	}
	got, err := decode(iotest.HalfReader(bytes.NewReader(encode(t, want))))
	if err != nil || !cmp.Equal(want, got, cmp.Comparer(bytes.Equal)) {
		t.Fatalf("got %+v and %d rows: %v", got.Header, len(got.Rows), err)
	}
}

func TestEveryTruncationAndAnyExtraByteIsDamage(t *testing.T) {
	file := encode(t, sample())
	for size := range len(file) + 2 {
		if _, err := decode(bytes.NewReader(append(file, 0)[:size])); errors.Is(err, ErrDamaged) == (size == len(file)) {
			t.Errorf("%d bytes of %d: %v", size, len(file), err)
		}
	}
}

func TestEveryFlippedBitIsRefusedBeforeAWrongRowIsSeen(t *testing.T) {
	want := sample()
	for bit := range 8 * len(encode(t, want)) {
		file := encode(t, want)
		file[bit/8] ^= 1 << (bit % 8)
		got, err := decode(bytes.NewReader(file))
		if err == nil || bit/8 != len(magic) && !errors.Is(err, ErrDamaged) || !cmp.Equal(want.Rows[:len(got.Rows)], got.Rows, cmpopts.EquateEmpty()) {
			t.Fatalf("bit %d: got %q and %v", bit, got.Rows, err)
		}
	}
}

func TestSoundFramesMustStillAddUp(t *testing.T) {
	bare, fewer := sample(), sample()
	bare.Rows, fewer.Shards = nil, fewer.Shards[:1]
	const endBytes = 5 + 32 + 4
	whole, start := encode(t, sample()), encode(t, bare)
	for name, file := range map[string][]byte{
		"a frame left out": append(start[:len(start)-endBytes], whole[len(whole)-endBytes:]...),
		"a shard left out": encode(t, fewer),
	} {
		if _, err := decode(bytes.NewReader(file)); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestOtherRefusalsAreNotCalledDamage(t *testing.T) {
	newerFrames, newerRows := encode(t, sample()), sample()
	newerFrames[len(magic)]++
	newerRows.Header.Rows++
	var failed bytes.Buffer
	NewWriter(&failed, sample().Header).Fail(errors.New("shard 1 is away"))
	for want, file := range map[string]io.Reader{
		"has format 2, and this Synod reads format 1: run a newer Synod":       bytes.NewReader(newerFrames),
		"rows have format 2, and this Synod reads format 1: run a newer Synod": bytes.NewReader(encode(t, newerRows)),
		"not finished: shard 1 is away":                                        &failed,
		"bad sector":                                                           iotest.ErrReader(errors.New("bad sector")),
	} {
		if _, err := decode(file); err == nil || errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// FuzzReader also puts its input in a sound frame, to get past the checksums.
func FuzzReader(f *testing.F) {
	f.Add(byte(kindHeader), encode(f, sample()))
	f.Add(byte(kindRows), []byte("\x01s\x01k\x01v"))
	f.Add(byte(kindRows), []byte("\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"))
	f.Add(byte(kindShard), []byte(`{"id":1}`))
	f.Fuzz(func(t *testing.T, kind byte, data []byte) {
		var framed bytes.Buffer
		w := NewWriter(&framed, Header{Rows: rowsFormat})
		w.frame(kind, data)
		_ = w.End()
		for _, file := range [][]byte{data, framed.Bytes()} {
			first, err := decode(bytes.NewReader(file))
			if err != nil {
				continue
			}
			if second, err := decode(bytes.NewReader(encode(t, first))); err != nil || !cmp.Equal(first, second, cmpopts.EquateEmpty()) {
				t.Fatalf("%+v came back as %+v: %v", first, second, err)
			}
		}
	})
}
