package http

import (
	"bytes"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/protocol"
)

const (
	// A client is dropped if it takes none of a reply for writePatience.
	writePatience   = 20 * time.Second
	writeChunkBytes = 128 << 10
	// A smaller reply is not worth compressing.
	compressBytes = 4 << 10
)

func (x *exchange) fail(problem *protocol.Problem) { x.respond(render.Problem(problem)) }

// send answers the request. A large page is refused if the node holds too many.
func (x *exchange) send(answer render.Answer) *protocol.Problem {
	if !x.reserve(len(answer.Body)) && x.r.Method == http.MethodGet {
		return outOfMemory()
	}
	x.respond(answer)
	return nil
}

func (x *exchange) respond(answer render.Answer) {
	header := x.w.Header()
	x.describe(answer)
	header["Content-Type"] = []string{"application/json"}
	if answer.Failed() {
		header["Content-Type"][0] = "application/problem+json"
	}
	switch answer.Status {
	case http.StatusUnauthorized:
		header.Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable, http.StatusInsufficientStorage:
		header.Set("Retry-After", "1")
	}
	if answer.Version > 0 {
		header["Etag"] = []string{`"` + strconv.FormatInt(answer.Version, 10) + `"`}
	}
	x.sendBody(answer.Status, answer.Body)
}

// sendBody ends a reply whose other headers are set.
func (x *exchange) sendBody(status int, body []byte) {
	header := x.w.Header()
	if len(body) >= compressBytes && acceptsGzip(x.r) {
		header.Set("Content-Encoding", "gzip")
		header.Set("Vary", "Accept-Encoding")
		body = compress(body)
	}
	header["Content-Length"] = []string{strconv.Itoa(len(body))}
	x.sendStatus(status)
	x.put(body)
}

func (x *exchange) sendStatus(status int) {
	x.status = status
	x.w.WriteHeader(status)
}

// unchanged gives the reply its tag, and answers if the client has that version.
func (x *exchange) unchanged(tag string) bool {
	x.w.Header().Set("ETag", tag)
	has := strings.Contains(x.r.Header.Get("If-None-Match"), tag)
	if has {
		x.sendStatus(http.StatusNotModified)
	}
	return has
}

// describe sets the headers that replies and streams share.
func (x *exchange) describe(answer render.Answer) {
	header := x.w.Header()
	header["Cache-Control"] = []string{"no-store"}
	header["X-Content-Type-Options"] = []string{"nosniff"}
	if x.leaving.Load() {
		header.Set("Connection", "close")
	}
	if answer.Epoch != 0 {
		header[protocol.HeaderEpoch] = []string{strconv.FormatInt(answer.Epoch, 10)}
	}
}

// put writes to the client, and reports whether it is still there.
func (x *exchange) put(data []byte) bool {
	for len(data) > 0 {
		chunk := data[:min(len(data), writeChunkBytes)]
		if http.NewResponseController(x.w).SetWriteDeadline(time.Now().Add(writePatience)) != nil {
			return false
		}
		if _, err := x.w.Write(chunk); err != nil {
			return false
		}
		data = data[len(chunk):]
	}
	return true
}

// flush also lifts the write deadline, which would end an idle HTTP/2 stream.
func (x *exchange) flush() bool {
	control := http.NewResponseController(x.w)
	return control.Flush() == nil && control.SetWriteDeadline(time.Time{}) == nil
}

func acceptsGzip(r *http.Request) bool {
	for coding := range strings.SplitSeq(r.Header.Get("Accept-Encoding"), ",") {
		name, weight, _ := strings.Cut(strings.ReplaceAll(coding, " ", ""), ";q=")
		if strings.EqualFold(name, "gzip") {
			return weight == "" || strings.Trim(weight, "0.") != ""
		}
	}
	return false
}

var compressors = sync.Pool{New: func() any {
	// The level is valid.
	compressor, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed)
	return compressor
}}

func compress(body []byte) []byte {
	compressor := compressors.Get().(*gzip.Writer)
	defer compressors.Put(compressor)
	out := bytes.NewBuffer(make([]byte, 0, len(body)/2))
	compressor.Reset(out)
	// Writing to memory cannot fail.
	_, _ = compressor.Write(body)
	_ = compressor.Close()
	return out.Bytes()
}
