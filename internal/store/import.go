package store

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"io"
)

// maxRowBytes is far above any row, and keeps a damaged length from asking for
// all memory.
const maxRowBytes = 512 << 20

// ErrDamaged says that an export is not what Export wrote.
var ErrDamaged = errors.New("the exported state is damaged")

// ReadExport calls each with every key and value of an export, in order. They
// are valid until the next call, and can be trusted only once it returns nil.
func ReadExport(r io.Reader, each func(key, value []byte) error) error {
	in := exportReader{in: bufio.NewReaderSize(r, 256<<10), hash: sha256.New()}
	format, err := in.number()
	if err != nil {
		return err
	}
	if format != Format {
		return fmt.Errorf("the exported state has format %d, and this Synod reads format %d", format, Format)
	}
	var key, value bytes.Buffer
	var previous []byte
	for {
		if err := in.chunk(&key); err != nil {
			return err
		}
		if key.Len() == 0 {
			return in.checkSum()
		}
		if bytes.Compare(key.Bytes(), previous) <= 0 {
			return fmt.Errorf("%w: its keys are out of order", ErrDamaged)
		}
		previous = append(previous[:0], key.Bytes()...)
		if err := in.chunk(&value); err != nil {
			return err
		}
		if err := each(key.Bytes(), value.Bytes()); err != nil {
			return err
		}
	}
}

type exportReader struct {
	in      *bufio.Reader
	hash    hash.Hash
	scratch [binary.MaxVarintLen64]byte
}

func (r *exportReader) number() (uint64, error) {
	n, err := binary.ReadUvarint(r.in)
	if err != nil {
		return 0, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	r.hash.Write(binary.AppendUvarint(r.scratch[:0], n))
	return n, nil
}

func (r *exportReader) chunk(into *bytes.Buffer) error {
	n, err := r.number()
	if err != nil {
		return err
	}
	if n > maxRowBytes {
		return fmt.Errorf("%w: a row claims %d bytes", ErrDamaged, n)
	}
	into.Reset()
	if _, err := io.CopyN(into, r.in, int64(n)); err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	r.hash.Write(into.Bytes())
	return nil
}

func (r *exportReader) checkSum() error {
	var sum Checksum
	if _, err := io.ReadFull(r.in, sum[:]); err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	if sum != Checksum(r.hash.Sum(nil)) {
		return fmt.Errorf("%w: its checksum is wrong", ErrDamaged)
	}
	return nil
}
