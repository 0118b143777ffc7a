package http

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/synodsync/synod/protocol"
)

const (
	// maxMemoryBytes bounds the bodies and large replies that a node holds at once.
	maxMemoryBytes = 192 << 20
	// Readers may stall while they hold their replies. So reads stop short of the
	// bound and leave room for writes, and long pages leave room for short ones.
	maxReadMemoryBytes = 128 << 20
	maxPageMemoryBytes = 96 << 20
	// What is no larger than a connection's own buffers is not counted.
	smallBytes = 32 << 10
	// A body is held three times over: as sent, as parsed and as logged.
	bodyCopies = 3
)

// memory counts the bytes that requests under way have reserved.
type memory struct{ used atomic.Int64 }

// reserve reports whether the exchange may hold this many bytes in all.
func (x *exchange) reserve(bytes int) bool {
	if x.r.Method == http.MethodGet {
		return x.reserveWithin(bytes, maxReadMemoryBytes)
	}
	return x.reserveWithin(bytes, maxMemoryBytes)
}

func (x *exchange) reserveWithin(bytes int, bound int64) bool {
	more := int64(bytes) - x.reserved
	if bytes <= smallBytes || more <= 0 {
		return true
	}
	if x.memory.used.Add(more) > bound {
		x.memory.used.Add(-more)
		return false
	}
	x.reserved += more
	return true
}

func (x *exchange) release() {
	if x.reserved > 0 {
		x.memory.used.Add(-x.reserved)
		x.reserved = 0
	}
}

func outOfMemory() *protocol.Problem {
	return protocol.Errorf(protocol.CodeOverloaded, "this node holds too many large requests and replies; nothing was applied")
}

func bodyTooLarge() *protocol.Problem {
	return protocol.Errorf(protocol.CodeTooLarge, "a body may have at most %d bytes (4 MiB)", protocol.MaxBodyBytes)
}

// body reads the request's body. Memory is reserved as the bytes come, so a
// client that only announces a large body holds none.
func (x *exchange) body() []byte {
	length := int(x.r.ContentLength)
	if x.r.ContentLength > protocol.MaxBodyBytes {
		x.note(bodyTooLarge())
	}
	if length < 0 {
		length = protocol.MaxBodyBytes
	}
	var body []byte
	for x.problem == nil {
		if len(body) == cap(body) {
			// The extra byte is room to find the end, or that there is too much.
			size := min(max(4*len(body), smallBytes/bodyCopies), length+1)
			if !x.reserve(bodyCopies * size) {
				x.note(outOfMemory())
				break
			}
			body = slices.Grow(body, size-len(body))
		}
		n, err := x.r.Body.Read(body[len(body):cap(body)])
		switch body = body[:len(body)+n]; {
		case len(body) > protocol.MaxBodyBytes:
			x.note(bodyTooLarge())
		case errors.Is(err, io.EOF):
			return body
		case err != nil:
			x.invalid("the body did not arrive whole")
		}
	}
	return nil
}

// parse reads the body with one of package intake's functions.
func parse[T any](x *exchange, read func([]byte) (T, *protocol.Problem)) (parsed T) {
	if body := x.body(); x.problem == nil {
		parsed, x.problem = read(body)
	}
	return parsed
}

// parseWrite is like parse, but skips a body that its shard is too busy to take.
func parseWrite[T any](x *exchange, read func([]byte) (T, *protocol.Problem)) T {
	if problem := x.node.Shed(x.grant); problem != nil {
		x.note(problem)
		// A client that is still sending would not hear the answer.
		_, _ = io.CopyN(io.Discard, x.r.Body, protocol.MaxBodyBytes)
	}
	return parse(x, read)
}
