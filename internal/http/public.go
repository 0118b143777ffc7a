package http

import (
	"net/http"

	"github.com/synodsync/synod/internal/openapi"
	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/protocol"
)

// These routes need no token.

func getOpenAPI(x *exchange) *protocol.Problem {
	return x.send(render.Answer{Status: http.StatusOK, Body: openapi.JSON()})
}

func getMetrics(x *exchange) *protocol.Problem {
	return x.delegate(x.metrics, http.StatusServiceUnavailable)
}

func health(x *exchange) *protocol.Problem {
	return x.send(render.OK(render.JSON(`{"status":"ok"}`)))
}

func readiness(x *exchange) *protocol.Problem {
	if !x.node.Ready() {
		return protocol.Errorf(protocol.CodeUnavailable, "this node is not in its cluster and caught up, or is stopping")
	}
	return health(x)
}
