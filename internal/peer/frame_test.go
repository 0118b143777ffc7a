package peer

import (
	"bytes"
	"testing"
)

// A frame that is read must be within the limit, and exactly the bytes consumed.
func FuzzReadFrame(f *testing.F) {
	const maxBytes = 64
	whole := frame{id: 7, kind: byte(MethodAppend), payload: []byte("payload")}.appendTo(nil)
	for _, seed := range [][]byte{
		nil, whole, whole[:frameHeaderBytes-1], whole[:len(whole)-1], bytes.Repeat(whole, 2), bytes.Repeat([]byte{0xff}, 32),
		frame{payload: make([]byte, maxBytes)}.appendTo(nil), frame{payload: make([]byte, maxBytes+1)}.appendTo(nil),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		in := bytes.NewReader(data)
		for start := 0; ; start = len(data) - in.Len() {
			read, err := readFrame(in, new([frameHeaderBytes]byte), maxBytes)
			if len(read.payload) > maxBytes {
				t.Fatalf("it took %d bytes for a payload", len(read.payload))
			}
			if err != nil {
				return
			}
			if consumed := data[start : len(data)-in.Len()]; !bytes.Equal(read.appendTo(nil), consumed) {
				t.Fatalf("read %+v from %x", read, consumed)
			}
		}
	})
}
