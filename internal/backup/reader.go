package backup

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"io"

	"github.com/go-json-experiment/json"
)

// ErrDamaged is wrapped by the error for a file that is not a whole backup.
var ErrDamaged = errors.New("the backup is damaged")

// ErrUnfinished is wrapped by the error for a backup that its cluster gave up.
var ErrUnfinished = errors.New("the backup was not finished")

// Reader reads a backup.
type Reader struct {
	Header Header
	// Shards lists the shards read so far.
	Shards []Shard

	in      io.Reader
	sum     hash.Hash
	offset  int64
	payload bytes.Buffer
}

// NewReader reads a backup's header. rows is the store format that the caller reads.
func NewReader(in io.Reader, rows int) (*Reader, error) {
	r := &Reader{sum: sha256.New()}
	r.in = io.TeeReader(bufio.NewReaderSize(in, 256<<10), r.sum)
	var start [len(magic) + 1]byte
	switch _, err := io.ReadFull(r.in, start[:]); {
	case err != nil && !isEnd(err):
		return nil, err
	case err != nil || string(start[:len(magic)]) != magic:
		return nil, fmt.Errorf("%w: it does not start as a Synod backup does", ErrDamaged)
	}
	if format := start[len(magic)]; format != Format {
		return nil, fmt.Errorf("the backup has format %d, and this Synod reads format %d: run a newer Synod", format, Format)
	}
	r.offset = int64(len(start))
	kind, payload, err := r.frame()
	switch {
	case err != nil:
		return nil, err
	case kind != kindHeader || json.Unmarshal(payload, &r.Header) != nil:
		return nil, r.damaged("it has no header")
	case r.Header.Rows != rows:
		return nil, fmt.Errorf("the backup's rows have format %d, and this Synod reads format %d: run a newer Synod", r.Header.Rows, rows)
	}
	return r, nil
}

func isEnd(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }

func (r *Reader) damaged(how string) error {
	return fmt.Errorf("%w near byte %d: %s", ErrDamaged, r.offset, how)
}

func (r *Reader) frame() (kind byte, payload []byte, err error) {
	const sumBytes = 4
	var head [5]byte
	if _, err = io.ReadFull(r.in, head[:]); err == nil {
		size := int64(binary.BigEndian.Uint32(head[1:]))
		if size > maxFrameBytes {
			return 0, nil, r.damaged("a length is impossible")
		}
		r.payload.Reset()
		_, err = io.CopyN(&r.payload, r.in, size+sumBytes)
	}
	if isEnd(err) {
		return 0, nil, r.damaged("it is cut short")
	}
	if err != nil {
		return 0, nil, err
	}
	payload = r.payload.Next(r.payload.Len() - sumBytes)
	if binary.BigEndian.Uint32(r.payload.Bytes()) != frameSum(head[:], payload) {
		return 0, nil, r.damaged("a checksum is wrong")
	}
	r.offset += int64(len(head) + len(payload) + sumBytes)
	return head[0], payload, nil
}

// Rows calls each with every row, which is valid until the next call. It returns
// nil only if the backup is whole.
func (r *Reader) Rows(each func(Row) error) error {
	for {
		sum := r.sum.Sum(nil)
		kind, payload, err := r.frame()
		switch {
		case err != nil:
		case kind == kindRows:
			err = r.split(payload, each)
		case kind == kindShard:
			r.Shards = append(r.Shards, Shard{})
			if json.Unmarshal(payload, &r.Shards[len(r.Shards)-1]) != nil {
				err = r.damaged("a shard is not described")
			}
		case kind == kindFailure:
			err = fmt.Errorf("%w: %s", ErrUnfinished, payload)
		case kind != kindEnd || !bytes.Equal(payload, sum) || len(r.Shards) != r.Header.Shards:
			err = r.damaged("its parts do not add up")
		default:
			return r.checkEnd()
		}
		if err != nil {
			return err
		}
	}
}

func (r *Reader) checkEnd() error {
	switch n, err := io.ReadFull(r.in, make([]byte, 1)); {
	case n > 0:
		return r.damaged("it goes on after its end")
	case !errors.Is(err, io.EOF):
		return err
	}
	return nil
}

func (r *Reader) split(rows []byte, each func(Row) error) error {
	for len(rows) > 0 {
		var row Row
		for _, part := range [...]*[]byte{&row.Space, &row.Key, &row.Value} {
			size, n := binary.Uvarint(rows)
			if n <= 0 || size > uint64(len(rows)-n) {
				return r.damaged("a row is cut short")
			}
			*part, rows = rows[n:n+int(size)], rows[n+int(size):]
		}
		if err := each(row); err != nil {
			return err
		}
	}
	return nil
}
