package main

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"math/rand/v2"
	"slices"
)

const usualValueBytes = 256

// shape says what a writer writes. The zero shape creates records of one field
// with usualValueBytes, under ids that count up.
type shape struct {
	randomIDs  bool
	valueBytes int
	// fields, if set, is how many fields share the value. An update sets one.
	fields int
	// records, if set, is how many a writer creates. It then updates them in turn.
	records int
}

// target returns the record that a sequence writes, and its version until then.
func (s shape) target(sequence int) (number, base int) {
	if s.records == 0 {
		return sequence, 0
	}
	return (sequence-1)%s.records + 1, (sequence - 1) / s.records
}

// span returns which bytes of its record's value a sequence writes.
func (s shape) span(sequence int) (offset, length int) {
	length = cmp.Or(s.valueBytes, usualValueBytes)
	if _, base := s.target(sequence); base > 0 && s.fields > 0 {
		length /= s.fields
		offset = (base - 1) % s.fields * length
	}
	return offset, length
}

// appendRandom appends random base64 characters, which every system can take as they are.
func appendRandom(dst []byte, length, writer, sequence int) []byte {
	var random rand.PCG
	random.Seed(uint64(writer), uint64(sequence))
	var raw [usualValueBytes / 4 * 3]byte
	end := len(dst) + length
	for dst = slices.Grow(dst, length); len(dst) < end; {
		for at := 0; at < len(raw); at += 8 {
			binary.LittleEndian.PutUint64(raw[at:], random.Uint64())
		}
		dst = base64.StdEncoding.AppendEncode(dst, raw[:])
	}
	return dst[:end]
}
