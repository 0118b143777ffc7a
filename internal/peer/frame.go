package peer

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// A frame is its payload's length, the id of its call, its kind, and the payload.
// The kind of a call is its method. TLS is the checksum.
const (
	frameHeaderBytes = 4 + 4 + 1
	maxPayloadBytes  = 512 << 20
)

const (
	kindReply = iota
	kindError
	kindPing
	kindGoodbye
	firstMethod
)

type frame struct {
	id      uint32
	kind    byte
	payload []byte
}

func (f frame) appendTo(dst []byte) []byte {
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(f.payload)))
	dst = binary.BigEndian.AppendUint32(dst, f.id)
	return append(append(dst, f.kind), f.payload...)
}

// result reads the frame as the answer to a call.
func (f frame) result() ([]byte, error) {
	switch f.kind {
	case kindError:
		return nil, errors.New(string(f.payload))
	case kindGoodbye:
		return nil, fmt.Errorf("%w: %w", ErrNotSent, errGoodbye)
	default:
		return f.payload, nil
	}
}

func writeFrame(w io.Writer, f frame) error {
	_, err := w.Write(f.appendTo(nil))
	return err
}

// readFrame reads a frame, with header as scratch space.
func readFrame(r io.Reader, header *[frameHeaderBytes]byte, maxBytes uint32) (frame, error) {
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return frame{}, err
	}
	size := binary.BigEndian.Uint32(header[:])
	if size > maxBytes {
		return frame{}, fmt.Errorf("a frame has %d bytes, and the limit is %d", size, maxBytes)
	}
	f := frame{id: binary.BigEndian.Uint32(header[4:]), kind: header[8], payload: make([]byte, size)}
	_, err := io.ReadFull(r, f.payload)
	return f, err
}

// WriteMessage sends a short message on a stream.
func WriteMessage(w io.Writer, message []byte) error {
	return writeFrame(w, frame{kind: kindReply, payload: message})
}

// ReadMessage reads what WriteMessage sent, and nothing more.
func ReadMessage(r io.Reader) ([]byte, error) {
	f, err := readFrame(r, new([frameHeaderBytes]byte), maxHelloBytes)
	if err != nil {
		return nil, err
	}
	return f.result()
}
