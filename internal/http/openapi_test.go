package http

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/openapi"
)

func TestOpenAPIHasExactlyTheRoutes(t *testing.T) {
	served := map[string]bool{}
	for _, r := range routes() {
		// The console's pages are no part of the API.
		if strings.HasPrefix(r.path, "/console") {
			continue
		}
		for method := range r.methods {
			served[method+" "+strings.ReplaceAll(r.path, ":.*", "")] = true
		}
	}

	var document struct {
		Paths map[string]map[string]any `json:"paths"`
	}
	expect.Must(t, json.Unmarshal(openapi.JSON(), &document))
	described := map[string]bool{}
	for path, item := range document.Paths {
		delete(item, "parameters")
		for method := range item {
			described[strings.ToUpper(method)+" "+path] = true
		}
	}
	expect.Equal(t, "the operations in internal/openapi", described, served)
}
