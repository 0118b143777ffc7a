package store

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"io"
)

// An export is a group's whole state as a stream:
//
//	Format, then (key length, key, value length, value)… in key order,
//	then a key length of 0, then the SHA-256 of all that came before.
//
// The numbers are unsigned varints.

// Checksum sums up a group's state, its position included.
type Checksum [sha256.Size]byte

// Export writes the view to w, and returns the checksum that ends the stream.
func (v *View) Export(w io.Writer) (Checksum, error) {
	hash := sha256.New()
	out := bufio.NewWriterSize(io.MultiWriter(hash, w), 256<<10)
	// A bufio.Writer keeps its first error, and returns it from every later call.
	number := func(n int) { _, _ = out.Write(binary.AppendUvarint(out.AvailableBuffer(), uint64(n))) }
	number(Format)
	for it := range v.scan(v.span.start, v.span.end) {
		value, err := it.ValueAndErr()
		if !v.check(err) {
			break
		}
		number(len(it.Key()))
		_, _ = out.Write(it.Key())
		number(len(value))
		if _, err := out.Write(value); err != nil {
			return Checksum{}, err
		}
	}
	if v.err != nil {
		return Checksum{}, v.err
	}
	number(0)
	if err := out.Flush(); err != nil {
		return Checksum{}, err
	}
	sum := Checksum(hash.Sum(nil))
	_, err := w.Write(sum[:])
	return sum, err
}
