package http

import (
	"net/http"
	"net/http/pprof" // The default mux that it also registers on is never served.
	runtimepprof "runtime/pprof"

	"github.com/synodsync/synod/protocol"
)

// profile serves Go's profiles: "profile" for the processor, "trace", and those
// that the runtime keeps, such as "heap" and "goroutine".
func profile(x *exchange) *protocol.Problem {
	var handler http.HandlerFunc
	switch name := x.pathID("profile"); {
	case name == "profile":
		handler = pprof.Profile
	case name == "trace":
		handler = pprof.Trace
	case runtimepprof.Lookup(name) != nil:
		handler = pprof.Handler(name).ServeHTTP
	default:
		return protocol.Errorf(protocol.CodeNotFound, "there is no profile %.300q", name)
	}
	x.transfer()
	x.w.Header().Set("Cache-Control", "no-store")
	// It tells `go tool pprof` that an error is plain text.
	defer x.w.Header().Del("X-Go-Pprof")
	return x.delegate(handler, http.StatusInternalServerError)
}
