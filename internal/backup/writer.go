package backup

import (
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"hash/crc32"
	"io"

	"github.com/go-json-experiment/json"
)

// Writer writes a backup. After an error, every method returns that error.
type Writer struct {
	out  io.Writer
	sum  hash.Hash
	rows []byte
	err  error
}

// NewWriter starts a backup.
func NewWriter(out io.Writer, header Header) *Writer {
	w := &Writer{sum: sha256.New()}
	w.out = io.MultiWriter(out, w.sum)
	w.write(append([]byte(magic), Format))
	w.describe(kindHeader, header)
	return w
}

func (w *Writer) write(data []byte) {
	if w.err == nil {
		_, w.err = w.out.Write(data)
	}
}

func (w *Writer) frame(kind byte, payload []byte) {
	head := binary.BigEndian.AppendUint32([]byte{kind}, uint32(len(payload)))
	w.write(head)
	w.write(payload)
	w.write(binary.BigEndian.AppendUint32(nil, frameSum(head, payload)))
}

func frameSum(head, payload []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(head), crc32.IEEETable, payload)
}

func (w *Writer) describe(kind byte, description any) {
	payload, err := json.Marshal(description, json.Deterministic(true))
	if w.err == nil {
		w.err = err
	}
	w.frame(kind, payload)
}

func (w *Writer) flush() {
	if len(w.rows) > 0 {
		w.frame(kindRows, w.rows)
		w.rows = w.rows[:0]
	}
}

// Shard starts the rows of a shard.
func (w *Writer) Shard(shard Shard) error {
	w.flush()
	w.describe(kindShard, shard)
	return w.err
}

// Row adds a row.
func (w *Writer) Row(row Row) error {
	for _, part := range [...][]byte{row.Space, row.Key, row.Value} {
		w.rows = append(binary.AppendUvarint(w.rows, uint64(len(part))), part...)
	}
	if len(w.rows) >= rowsBytes {
		w.flush()
	}
	return w.err
}

// End marks the backup as whole.
func (w *Writer) End() error {
	w.flush()
	w.frame(kindEnd, w.sum.Sum(nil))
	return w.err
}

// Fail ends the backup with the reason why it is not whole.
func (w *Writer) Fail(cause error) {
	w.frame(kindFailure, []byte(cause.Error()))
}
