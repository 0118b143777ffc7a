package fsm_test

import (
	"encoding/hex"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/synodsync/synod/internal/fsm"
)

var sampleEntry = fsm.Entry{Logic: 1, Checkpoint: true, Time: 0x0102030405, Seed: [16]byte{0: 0xaa, 15: 0xbb}, Commands: [][]byte{[]byte("ab"), {}, []byte("c")}}

func TestEntryEncoding(t *testing.T) {
	const want = "010101" + "0000000102030405" + "aa0000000000000000000000000000bb" + "026162" + "00" + "0163"
	data := sampleEntry.Encode()
	if got := hex.EncodeToString(data); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	decoded, err := fsm.DecodeEntry(data)
	if diff := cmp.Diff(sampleEntry, decoded); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func FuzzDecodeEntry(f *testing.F) {
	data := sampleEntry.Encode()
	for i := range data {
		f.Add(data[:i+1])
	}
	f.Add(append(data, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x01))
	f.Fuzz(func(t *testing.T, data []byte) {
		entry, err := fsm.DecodeEntry(data)
		if err != nil {
			return
		}
		encoded := entry.Encode()
		again, err := fsm.DecodeEntry(encoded)
		if diff := cmp.Diff(entry, again); err != nil || diff != "" || len(encoded) > len(data) || entry.Logic > fsm.Logic {
			t.Fatalf("%x was encoded again as %x: %v\n%s", data, encoded, err, diff)
		}
	})
}
