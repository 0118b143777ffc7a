package query

import (
	"encoding/base64"
	"encoding/binary"
	"testing"
)

var sampleCursor = cursor{epoch: 1_800_000_000_000, through: 7, seen: 9, app: 2, reader: 3, rules: 4, place: "place"}

// Clients store cursors, so this one must stay readable.
const sampleText = "AYCg8cKxNAcCAgAAAAAAAAADAAAAAAAAAARwbGFjZdju82k"

func TestCursorEncoding(t *testing.T) {
	if got := sampleCursor.format("s"); got != sampleText {
		t.Errorf("got %s, want %s", got, sampleText)
	}
	if got, ok := parseCursor("s", sampleText); !ok || got != sampleCursor {
		t.Errorf("got %+v, %v, want %+v", got, ok, sampleCursor)
	}
}

func TestGarbledCursorsAreRefused(t *testing.T) {
	for i := range len(sampleText) {
		for _, text := range []string{sampleText[:i], sampleText[:i] + "-" + sampleText[i+1:], sampleText[:i] + sampleText[i+1:]} {
			if c, ok := parseCursor("s", text); ok && text != sampleText {
				t.Errorf("%q was read as %+v", text, c)
			}
		}
	}
}

func FuzzCursor(f *testing.F) {
	data, _ := base64.RawURLEncoding.DecodeString(sampleText)
	f.Add(data[:len(data)-4])
	f.Add([]byte{cursorFormat, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x01})
	f.Fuzz(func(t *testing.T, data []byte) {
		// Anyone can work out the checksum, so the fuzzer is given it.
		text := base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint32(data[:len(data):len(data)], cursorSum("s", data)))
		c, ok := parseCursor("s", text)
		if !ok {
			return
		}
		if again, ok := parseCursor("s", c.format("s")); !ok || again != c || min(c.epoch, c.through, c.app) < 0 || c.seen < c.through {
			t.Fatalf("%x was read as %+v, and then as %+v, %v", data, c, again, ok)
		}
		if at, ok := splitPlace([]byte(c.place)); ok && string(joinPlace(at)) != c.place {
			t.Fatalf("the place %q was read as %q", c.place, at)
		}
	})
}
