package http

import (
	"net/http/pprof" //nolint:gosec // The default mux that it also registers on is never served.
	runtimepprof "runtime/pprof"

	"github.com/synodsync/synod/protocol"
)

// profile serves Go's profiles: "profile" for the processor, "trace", and those
// that the runtime keeps, such as "heap" and "goroutine".
func profile(x *exchange) *protocol.Problem {
	x.transfer()
	x.w.Header().Set("Cache-Control", "no-store")
	switch name := x.pathID("profile"); {
	case name == "profile":
		pprof.Profile(x.w, x.r)
	case name == "trace":
		pprof.Trace(x.w, x.r)
	case runtimepprof.Lookup(name) != nil:
		pprof.Handler(name).ServeHTTP(x.w, x.r)
	default:
		return protocol.Errorf(protocol.CodeNotFound, "there is no profile %.300q", name)
	}
	return nil
}
