package openapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"
	"github.com/go-json-experiment/json"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/openapi"
	"github.com/synodsync/synod/internal/testcluster"
)

const eventStream = "text/event-stream"

// generalHeaders belong to HTTP itself, and no operation lists them.
var generalHeaders = []string{
	"Accept", "Cache-Control", "Connection", "Content-Length", "Content-Type", "Date", "Vary",
	"X-Accel-Buffering", "X-Content-Type-Options",
}

// contract judges requests and replies by the document. It is stricter than a
// client should be: whatever the document does not name is a fault.
type contract struct {
	doc    *openapi3.T
	router routers.Router
}

func load(t *testing.T) *openapi3.T {
	t.Helper()
	doc, err := openapi3.NewLoader().LoadFromData(openapi.JSON())
	expect.Must(t, err)
	return doc
}

func newContract(t *testing.T) *contract {
	t.Helper()
	doc := load(t)
	expect.Must(t, doc.WalkSchemas(func(pointer string, ref *openapi3.SchemaRef) error {
		s := ref.Value
		if s.Type.Is("object") && s.AdditionalProperties == (openapi3.AdditionalProperties{}) {
			s.AdditionalProperties.Has = new(false)
		}
		// The library would refuse null where a schema names no type, as OpenAPI 3.0 does.
		if path.Base(cmp.Or(ref.Ref, pointer)) == "Value" {
			s.Type = &openapi3.Types{"null", "boolean", "number", "string", "array", "object"}
		}
		return nil
	}))
	router, err := gorillamux.NewRouter(doc)
	expect.Must(t, err)
	return &contract{doc: doc, router: router}
}

// find returns the request with its operation.
func (c *contract) find(ctx context.Context, r request) (*openapi3filter.RequestValidationInput, error) {
	sent, err := http.NewRequestWithContext(ctx, r.method, r.path, strings.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	sent.Header = r.header()
	route, params, err := c.router.FindRoute(sent)
	return &openapi3filter.RequestValidationInput{Request: sent, Route: route, PathParams: params, Options: &openapi3filter.Options{
		AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, IncludeResponseStatus: true, SkipSettingDefaults: true,
	}}, err
}

func (c *contract) checkRequest(ctx context.Context, r request) error {
	input, err := c.find(ctx, r)
	if err != nil {
		return err
	}
	operation := input.Route.Operation
	for name := range input.Request.URL.Query() {
		if strings.HasPrefix(name, "param.") {
			name = "params"
		}
		if operation.Parameters.GetByInAndName(openapi3.ParameterInQuery, name) == nil {
			return fmt.Errorf("the parameter %s is not described", name)
		}
	}
	for name := range r.headers {
		if !slices.Contains(generalHeaders, name) && operation.Parameters.GetByInAndName(openapi3.ParameterInHeader, name) == nil {
			return fmt.Errorf("the header %s is not described", name)
		}
	}
	if r.body != "" && operation.RequestBody == nil {
		return errors.New("the body is not described")
	}
	return openapi3filter.ValidateRequest(ctx, input)
}

func (c *contract) checkReply(ctx context.Context, r request, reply testcluster.Reply) error {
	input, err := c.find(ctx, r)
	if err != nil {
		return err
	}
	described := input.Route.Operation.Responses.Status(reply.Status)
	if described == nil {
		return fmt.Errorf("the status %d is not described", reply.Status)
	}
	if err := checkHeaderNames(described.Value, reply.Header); err != nil {
		return err
	}
	kind := reply.Header.Get("Content-Type")
	media := described.Value.Content.Get(kind)
	if media == nil && (kind != "" || len(reply.Body) > 0) {
		return fmt.Errorf("the type %q is not described", kind)
	}
	if input.Options.ExcludeResponseBody = kind == eventStream; kind == eventStream {
		err = c.checkEvents(media, string(reply.Body))
	}
	return errors.Join(err, openapi3filter.ValidateResponse(ctx, &openapi3filter.ResponseValidationInput{
		RequestValidationInput: input, Options: input.Options,
		Status: reply.Status, Header: reply.Header, Body: io.NopCloser(strings.NewReader(string(reply.Body))),
	}))
}

func checkHeaderNames(described *openapi3.Response, header http.Header) error {
	known := slices.Clone(generalHeaders)
	for name := range described.Headers {
		known = append(known, http.CanonicalHeaderKey(name))
	}
	for name := range header {
		if !slices.Contains(known, name) {
			return fmt.Errorf("the header %s is not described", name)
		}
	}
	return nil
}

// checkEvents holds each event of a stream to the schema that x-events gives it.
func (c *contract) checkEvents(media *openapi3.MediaType, stream string) error {
	events, _ := media.Extensions["x-events"].(map[string]any)
	var name string
	for line := range strings.Lines(stream) {
		switch field, value, _ := strings.Cut(strings.TrimSpace(line), ": "); field {
		case "event":
			name = value
		case "data":
			event, described := events[name].(map[string]any)
			if !described {
				return fmt.Errorf("the event %s is not described", name)
			}
			if err := checkJSON(c.doc.Components.Schemas[path.Base(event["$ref"].(string))], []byte(value)); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkJSON(schema *openapi3.SchemaRef, text []byte) error {
	var value any
	if err := json.Unmarshal(text, &value); err != nil {
		return err
	}
	return schema.Value.VisitJSON(value, openapi3.EnableJSONSchema2020())
}
