package http

import (
	"net/http"

	"github.com/synodsync/synod/internal/openapi"
	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/protocol"
)

func getOpenAPI(x *exchange) *protocol.Problem {
	return x.send(render.Answer{Status: http.StatusOK, Body: openapi.JSON()})
}
