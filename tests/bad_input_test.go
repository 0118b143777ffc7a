package tests

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

type badInput struct {
	name    string
	request testcluster.Request
	status  int
	code    protocol.Code
	// detail is a part of what the problem must say.
	detail string
}

// goodMutation comes before the fault in a push, and must not be applied.
const goodMutation = `{"id":"m","replica":"r","sequence":1,"collection":"notes","entity":"new","kind":"create"}`

func badBodies() []badInput {
	push := func(body string) testcluster.Request {
		return testcluster.Request{Method: http.MethodPost, Path: "/v1/spaces/s/push", Body: body}
	}
	second := func(mutation string) testcluster.Request {
		return push(`{"mutations":[` + goodMutation + `,` + mutation + `]}`)
	}
	record := func(method, body string) testcluster.Request {
		return testcluster.Request{Method: method, Path: "/v1/spaces/s/records/notes/n", Body: body}
	}
	const invalid, tooLarge = protocol.CodeInvalidRequest, protocol.CodeTooLarge
	return []badInput{
		{"no body", push(""), 400, invalid, "empty"},
		{"broken JSON", push(`{"mutations":[` + goodMutation), 400, invalid, "not valid JSON"},
		{"not JSON", push("title=x"), 400, invalid, "not valid JSON"},
		{"text after the end", push(`{"mutations":[` + goodMutation + `]} {}`), 400, invalid, "after its end"},
		{"null", push("null"), 400, invalid, "object"},
		{"a list", push("[]"), 400, invalid, "object"},
		{"no mutations", push("{}"), 400, invalid, "mutations"},
		{"not UTF-8", second("{\"id\":\"\xff\"}"), 400, invalid, "/mutations/1/id"},
		{"half a surrogate pair", second(`{"id":"\ud800"}`), 400, invalid, "/mutations/1/id"},
		{"a repeated member", second(`{"id":"a","id":"b"}`), 400, invalid, "/mutations/1/id"},
		{"an unknown member", second(`{"actor":"root"}`), 400, invalid, "/mutations/1/actor"},
		{"a string for a number", second(`{"sequence":"1"}`), 400, invalid, "/mutations/1/sequence"},
		{"a fraction for a whole number", second(`{"sequence":1.5}`), 400, invalid, "/mutations/1/sequence"},
		{"a number past 64 bits", second(`{"sequence":9223372036854775808}`), 400, invalid, "/mutations/1/sequence"},
		{"an unknown on_conflict", push(`{"on_conflict":"win","mutations":[` + goodMutation + `]}`), 400, invalid, "/on_conflict"},
		{"another epoch", push(`{"epoch":1,"mutations":[` + goodMutation + `]}`), 409, protocol.CodeResetRequired, "epoch"},
		{"too many mutations", second(strings.Repeat("{},", protocol.MaxPushMutations-1) + "{}"), 413, tooLarge, "1000"},
		{"nested too deep", record(http.MethodPut, `{"a":`+strings.Repeat("[", 65)+strings.Repeat("]", 65)+`}`), 400, invalid, "64"},
		{"nested without end", record(http.MethodPut, `{"a":`+strings.Repeat("[", 1<<20)), 400, invalid, "/a"},
		{"a long number", record(http.MethodPut, `{"a":`+strings.Repeat("1", 129)+`}`), 413, tooLarge, "128"},
		{"an empty field name", record(http.MethodPut, `{"":1}`), 400, invalid, "field"},
		{"a patch that is a record", record(http.MethodPatch, `{"title":"x"}`), 400, invalid, "/title"},
		{"a field set and unset", record(http.MethodPatch, `{"set":{"a":1},"unset":["a"]}`), 400, invalid, "twice"},
	}
}

func badTargets() []badInput {
	get := func(path string) testcluster.Request { return testcluster.Request{Path: path} }
	put := func(path string) testcluster.Request {
		return testcluster.Request{Method: http.MethodPut, Path: path, Body: "{}"}
	}
	header := func(name string, values ...string) testcluster.Request {
		return testcluster.Request{Method: http.MethodDelete, Path: "/v1/spaces/s/records/notes/n", Header: http.Header{name: values}}
	}
	const invalid, notes = protocol.CodeInvalidRequest, "/v1/spaces/s/records/notes/"
	return []badInput{
		{"an empty id", put(notes), 400, invalid, "entity"},
		{"an empty space", put("/v1/spaces//records/notes/n"), 400, invalid, "space"},
		{"a dot", put(notes + "."), 400, invalid, "entity"},
		{"two dots", put("/v1/spaces/../records/notes/n"), 400, invalid, "space"},
		{"two escaped dots", put("/v1/spaces/s/records/%2E%2e/n"), 400, invalid, "collection"},
		{"NUL", put(notes + "a%00b"), 400, invalid, "NUL"},
		{"an id that is not UTF-8", put(notes + "%ff"), 400, invalid, "UTF-8"},
		{"a long id", put(notes + strings.Repeat("x", 257)), 400, invalid, "256"},
		{"an unknown path", get("/v1/spaces/s/nothing"), 404, protocol.CodeNotFound, "/nothing"},
		{"a path outside the API", get("/nothing"), 404, protocol.CodeNotFound, "/nothing"},
		{"a wrong method", get("/v1/spaces/s/push"), 405, protocol.CodeMethodNotAllowed, "POST"},
		{"a garbled cursor", get("/v1/spaces/s/pull?cursor=xyz"), 400, protocol.CodeInvalidCursor, "cursor"},
		{"a limit of 0", get("/v1/spaces/s/pull?limit=0"), 400, invalid, "limit"},
		{"a negative wait", get("/v1/spaces/s/pull?cursor=0&wait=-1"), 400, invalid, "wait"},
		{"a repeated parameter", get("/v1/spaces/s/pull?limit=1&limit=2"), 400, invalid, "limit"},
		{"a malformed query", get("/v1/spaces/s/pull?limit=%zz"), 400, invalid, "query"},
		{"an unknown consistency", get(notes + "n?consistency=eventual"), 400, invalid, "consistency"},
		{"a shard that is no number", testcluster.Request{Method: http.MethodPost, Path: "/v1/cluster/shards/x/verify"}, 400, invalid, "shard"},
		{"an unknown shard", testcluster.Request{Method: http.MethodPost, Path: "/v1/cluster/shards/99/verify"}, 404, protocol.CodeNotFound, "99"},
		{"a bad If-Match", header("If-Match", "latest"), 400, invalid, "If-Match"},
		{"a bad If-None-Match", header("If-None-Match", `"1"`), 400, invalid, "If-None-Match"},
		{"a bad epoch", header(protocol.HeaderEpoch, "now"), 400, invalid, protocol.HeaderEpoch},
		{"an empty key", header(protocol.HeaderIdempotencyKey, ""), 400, invalid, protocol.HeaderIdempotencyKey},
		{"two keys", header(protocol.HeaderIdempotencyKey, "a", "b"), 400, invalid, protocol.HeaderIdempotencyKey},
	}
}

func TestBadInputGetsItsErrorAndChangesNothing(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{})
	apply(t, c.Client, 0, "s", newNote("n", "untouched"))
	for i, test := range append(badBodies(), badTargets()...) {
		reply := must.Send(t, c.Client, i%3, test.request)
		problem, ok := errors.AsType[*protocol.Problem](reply.Problem())
		if !ok || problem.Status != test.status || problem.Code != test.code || !strings.Contains(problem.Detail, test.detail) {
			t.Errorf("%s: got %d %.400s; want %d %s about %q", test.name, reply.Status, reply.Body, test.status, test.code, test.detail)
		}
		expect.Equal(t, test.name+": Cache-Control", reply.Header.Get("Cache-Control"), "no-store")
	}
	wantSpaces(t, c.Client, protocol.Space{Name: "s", Commit: 1})
}

func wantSpaces(t *testing.T, c *testcluster.Client, want ...protocol.Space) {
	t.Helper()
	expect.Equal(t, "spaces", must.Call[protocol.Spaces](t, c, 0, testcluster.Request{Path: "/v1/spaces"}).Spaces, want)
}

func TestTheBodyLimitIsExact(t *testing.T) {
	t.Parallel()
	c, ctx := testcluster.Start(t, testcluster.Options{Nodes: 1}), t.Context()
	for framing, wrap := range map[string]func(string) any{
		"with a length": func(body string) any { return body },
		"in chunks":     func(body string) any { return io.MultiReader(strings.NewReader(body)) },
	} {
		push := func(size int) (protocol.PushReply, error) {
			body := `{"mutations":[` + goodMutation + `]}`
			request := testcluster.Request{Method: http.MethodPost, Path: testcluster.SpacePath(framing, "push")}
			request.Body = wrap(body + strings.Repeat(" ", size-len(body)))
			return testcluster.Call[protocol.PushReply](ctx, c.Client, 0, request)
		}
		_, err := testcluster.Retry(ctx, func() (protocol.PushReply, error) { return push(protocol.MaxBodyBytes + 1) })
		refused(t, "one byte too many, "+framing, err, protocol.CodeTooLarge)
		expect.Equal(t, "commits after it", len(commits(t, c.Client, 0, framing)), 0)
		must.Retry(t, func() (protocol.PushReply, error) { return push(protocol.MaxBodyBytes) })
		expect.Equal(t, "commits after the largest body", len(commits(t, c.Client, 0, framing)), 1)
	}
}
