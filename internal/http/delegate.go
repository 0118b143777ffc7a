package http

import (
	"bytes"
	"net/http"

	"github.com/synodsync/synod/protocol"
)

// delegate has a library's handler answer, and turns its error into a problem.
// busy is the status with which that handler turns away one request too many.
func (x *exchange) delegate(handler http.Handler, busy int) *protocol.Problem {
	w := &errorCatcher{ResponseWriter: x.w}
	handler.ServeHTTP(w, x.r)
	code := protocol.CodeInternal
	switch w.status {
	case 0:
		return nil
	case http.StatusBadRequest:
		code = protocol.CodeInvalidRequest
	case busy:
		code = protocol.CodeOverloaded
	}
	return protocol.Errorf(code, "%s", bytes.TrimSpace(w.text))
}

// errorCatcher passes a reply on, but keeps the status and text of an error.
type errorCatcher struct {
	http.ResponseWriter
	status int
	text   []byte
}

func (w *errorCatcher) WriteHeader(status int) {
	if status < http.StatusBadRequest {
		w.ResponseWriter.WriteHeader(status)
		return
	}
	w.status = status
}

func (w *errorCatcher) Write(p []byte) (int, error) {
	if w.status == 0 {
		return w.ResponseWriter.Write(p)
	}
	w.text = append(w.text, p...)
	return len(p), nil
}
