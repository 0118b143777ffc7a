package intake_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/intake"
	"github.com/synodsync/synod/protocol"
)

type parser func([]byte) (any, *protocol.Problem)

func untyped[T any](parse func([]byte) (T, *protocol.Problem)) parser {
	return func(body []byte) (any, *protocol.Problem) { return parse(body) }
}

var parsers = map[string]parser{
	"push": untyped(intake.Push), "put": untyped(intake.Put), "patch": untyped(intake.Patch), "prune": untyped(intake.Prune),
	"intent": untyped(intake.Intent), "sync": untyped(intake.Sync), "app": untyped(intake.App),
}

func mutation(members string) string  { return `{"mutations":[{},{` + members + `}]}` }
func operation(members string) string { return mutation(`"operations":[{` + members + `}]`) }
func nested(depth int) string         { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

const fullPush = `{"epoch": 17, "on_conflict": "pull", "mutations": [
 {"id": "m\u0032", "replica": "phone", "sequence": 2.0, "collection": "notes", "entity": "n1", "kind": "update",
  "base_version": 1, "depends_on": "m1", "expected_version": 0, "atomic": false,
  "operations": [{"op": "set", "field": "title", "value": {"b": 1.0, "a": "\u0041"}, "from": null}, {"op": "unset", "field": "due"}]},
 {"id": "m3", "replica": "phone", "sequence": 3, "collection": "notes", "entity": "n1", "kind": "resolve",
  "operations": [{"op": "set", "field": "title", "value": null}],
  "resolution": {"group": "g", "revision": 2, "candidates": ["x", "y"]}},
 {"id": "m4", "replica": "phone", "sequence": 4, "collection": "notes", "entity": "n1", "kind": "delete",
  "base_version": null, "operations": null, "depends_on": null, "expected_version": null, "atomic": null, "resolution": null}
]}
`

var goodBodies = []struct {
	parser, body string
	want         any
}{
	{"push", fullPush, engine.Request{Epoch: new(int64(17)), Push: &engine.Push{Pull: true, Items: []engine.Item{
		{Mutation: engine.Mutation{
			ID: "m2", Replica: "phone", Sequence: 2, Collection: "notes", Entity: "n1", Kind: protocol.KindUpdate,
			BaseVersion: 1, DependsOn: "m1", ExpectedVersion: new(int64),
			Operations: []engine.Operation{{Field: "title", Value: []byte(`{"a":"A","b":1}`), From: []byte("null")}, {Field: "due"}},
		}},
		{Mutation: engine.Mutation{
			ID: "m3", Replica: "phone", Sequence: 3, Collection: "notes", Entity: "n1", Kind: protocol.KindResolve, Atomic: true,
			Operations: []engine.Operation{{Field: "title", Value: []byte("null")}},
			Resolution: &engine.Resolution{Group: "g", Revision: 2, Candidates: []string{"x", "y"}},
		}},
		{Mutation: engine.Mutation{
			ID: "m4", Replica: "phone", Sequence: 4, Collection: "notes", Entity: "n1", Kind: protocol.KindDelete, Atomic: true,
			Operations: []engine.Operation{},
		}},
	}}}},
	{"push", `{"mutations":[]}`, engine.Request{Push: &engine.Push{Items: []engine.Item{}}}},
	{"push", `{"mutations":[{"id":"a\u0000"}]}`, engine.Request{Push: &engine.Push{Items: []engine.Item{{Mutation: engine.Mutation{ID: "a\x00"}, Fault: "id contains NUL"}}}}},
	{"put", "{\"b\": null,\n\"a\": [1e0]}", []engine.Operation{{Field: "a", Value: []byte("[1]")}, {Field: "b", Value: []byte("null")}}},
	{"put", `{"a":` + nested(64) + `}`, []engine.Operation{{Field: "a", Value: []byte(nested(64))}}},
	{"put", `{}`, []engine.Operation(nil)},
	{"patch", `{"unset":["c","a"],"set":{"b":1}}`, []engine.Operation{{Field: "a"}, {Field: "b", Value: []byte("1")}, {Field: "c"}}},
	{"prune", `{"through":7}`, int64(7)},
	{"intent", "{\"b\":1.50,\n\"a\":2}", []byte(`{"a":2,"b":1.5}`)},
	{"intent", ``, []byte(`{}`)},
	{"sync", `{}`, []string(nil)},
	{"sync", `{"capabilities":[]}`, []string{}},
	{"sync", `{"capabilities":["b","a","b"]}`, []string{"a", "b"}},
	{"app", `{"version":3,"files":{"app.yaml":"a: 1\n"}}`, map[string]string{"app.yaml": "a: 1\n"}},
}

func TestGoodBodies(t *testing.T) {
	for _, test := range goodBodies {
		bodies := []string{test.body}
		if test.body != "" {
			// As an editor on Windows saves it.
			bodies = append(bodies, "\ufeff"+strings.ReplaceAll(test.body, "\n", "\r\n")+"\r\n")
		}
		for _, body := range bodies {
			got, problem := parsers[test.parser]([]byte(body))
			if diff := cmp.Diff(test.want, got, cmpopts.IgnoreTypes(engine.Fingerprint{})); problem != nil || diff != "" {
				t.Errorf("%s %q: %v (-want +got):\n%s", test.parser, body, problem, diff)
			}
		}
	}
}

var badBodies = []struct {
	parser, body string
	status       int
	// detail is how the detail starts.
	detail string
}{
	{"push", ``, 400, "the body is empty"},
	{"push", " \r\n", 400, "the body is empty"},
	{"push", `mutations=1`, 400, "the body is not valid JSON"},
	{"push", "\xff\xfe{\x00}\x00", 400, "the body is not valid JSON"},
	{"push", `null`, 400, "the body must be an object, not null"},
	{"push", `[]`, 400, "the body must be an object, not a list"},
	{"push", `{}`, 400, "the body has no list of mutations"},
	{"push", `{"mutations":null}`, 400, "the body has no list of mutations"},
	{"push", `{"mutations":[]}{}`, 400, "the body goes on after its end"},
	{"push", `{"mutations":[]} x`, 400, "the body goes on after its end"},
	{"push", `{"mutations":[{"id":"a`, 400, "/mutations/0/id is not valid JSON at byte 22"},
	{"push", `{"mutations":[{},]}`, 400, "/mutations is not valid JSON at byte 16"},
	{"push", `{"mutations":{}}`, 400, "/mutations must be a list, not an object"},
	{"push", `{"mutations":[1]}`, 400, "/mutations/0 must be an object, not a number"},
	{"push", `{"mutations":[],"mutations":[]}`, 400, "/mutations is repeated"},
	{"push", `{"mutations":[],"Epoch":1}`, 400, "/Epoch is not a known member"},
	{"push", `{"epoch":"1"}`, 400, "/epoch must be a number, not a string"},
	{"push", `{"on_conflict":"merge"}`, 400, "/on_conflict must be resolve or pull"},
	{"push", mutation(`"actor":"root"`), 400, "/mutations/1/actor is not a known member"},
	{"push", mutation(`"id":"a","\u0069d":"b"`), 400, "/mutations/1/id is repeated"},
	{"push", mutation(`"id":7`), 400, "/mutations/1/id must be a string, not a number"},
	{"push", mutation("\"id\":\"\xff\""), 400, "/mutations/1/id is not valid JSON"},
	{"push", mutation(`"id":"\ud800"`), 400, "/mutations/1/id is not valid JSON"},
	{"push", mutation(`"sequence":1.5`), 400, "/mutations/1/sequence must be a whole number"},
	{"push", mutation(`"sequence":9223372036854775808`), 400, "/mutations/1/sequence must be a whole number"},
	{"push", mutation(`"sequence":true`), 400, "/mutations/1/sequence must be a number, not a boolean"},
	{"push", mutation(`"atomic":0`), 400, "/mutations/1/atomic must be a boolean, not a number"},
	{"push", mutation(`"resolution":{"candidates":["a",1]}`), 400, "/mutations/1/resolution/candidates/1 must be a string"},
	{"push", mutation(`"resolution":{"value":1}`), 400, "/mutations/1/resolution/value is not a known member"},
	{"push", operation(`"path":"a"`), 400, "/mutations/1/operations/0/path is not a known member"},
	{"push", operation(`"value":{"a":{"b":1,"b":2}}`), 400, "/mutations/1/operations/0/value/a/b is repeated"},
	{"push", operation(`"value":NaN`), 400, "/mutations/1/operations/0/value is not valid JSON"},
	{"push", operation(`"from":` + nested(65)), 400, "/mutations/1/operations/0/from is nested more than 64 deep"},
	{"push", operation(`"value":[` + strings.Repeat("1", 129) + `]`), 413, "/mutations/1/operations/0/value has a number of more than 128 characters"},
	{"push", `{"mutations":[` + strings.Repeat("{},", 1000) + `{}]}`, 413, "a push may have at most 1000 mutations"},

	{"put", `"text"`, 400, "the body must be an object, not a string"},
	{"put", `{"a":1,"a":2}`, 400, "/a is repeated"},
	{"put", `{"":1}`, 400, "/ names a field that is empty"},
	{"put", `{"..":1}`, 400, `/.. names a field that may not be ".."`},
	{"put", `{"a/b":01}`, 400, "the body is not valid JSON"},
	{"patch", `{"title":"A"}`, 400, "/title is not a known member"},
	{"patch", `{"set":[]}`, 400, "/set must be an object, not a list"},
	{"patch", `{"unset":["a",null]}`, 400, "/unset/1 names a field that is empty"},
	{"patch", `{"set":{"a":1},"unset":["a"]}`, 400, `the patch names field "a" twice`},
	{"prune", `{"through":0}`, 400, `the body must have "through"`},
	{"prune", `{"before":1}`, 400, "/before is not a known member"},
	{"intent", `[]`, 400, "the body must be an object, not a list"},
	{"intent", `null`, 400, "the body must be an object, not null"},
	{"intent", `{"a":` + nested(64) + `}`, 400, "the body is nested more than 64 deep"},
	{"sync", `{"capability":[]}`, 400, "/capability is not a known member"},
	{"sync", `{"capabilities":[""]}`, 400, "/capabilities/0 names a capability that is empty"},
	{"sync", `{"capabilities":[` + strings.Repeat(`"a",`, 1024) + `"a"]}`, 413, "/capabilities/1024 is past the limit of 1024"},
	{"app", `{"files":{"lib/a.star":1}}`, 400, "/files/lib~1a.star must be a string"},
}

func TestBadBodies(t *testing.T) {
	codes := map[int]protocol.Code{400: protocol.CodeInvalidRequest, 413: protocol.CodeTooLarge}
	for _, test := range badBodies {
		_, problem := parsers[test.parser]([]byte(test.body))
		if problem == nil || problem.Status != test.status || problem.Code != codes[test.status] || !strings.HasPrefix(problem.Detail, test.detail) {
			t.Errorf("%s %.80q: got %v, want %d %s…", test.parser, test.body, problem, test.status, test.detail)
		}
	}
}

// Fingerprints are stored, so a retry after an upgrade must get the same one.
func TestFingerprintsNeverChange(t *testing.T) {
	request, problem := intake.Push([]byte(fullPush))
	if problem != nil {
		t.Fatal(problem)
	}
	caller := &engine.Caller{Actor: "ana", Integration: "web"}
	write := engine.Write{Method: engine.MethodPatch, Collection: "notes", Entity: "n1", IfVersion: new(int64(3)), Operations: []engine.Operation{{Field: "a", Value: []byte("1")}}}
	write.SetKey("k", caller)
	call := engine.Call{Command: "shop/purchase", Intent: []byte(`{"offer":"x"}`)}
	call.SetKey("k", caller)

	items := request.Push.Items
	got := strings.Fields(fmt.Sprintf("%x %x %x %x %x", items[0].Mutation.Fingerprint, items[1].Mutation.Fingerprint, items[2].Mutation.Fingerprint,
		write.Fingerprint, call.Fingerprint))
	want := []string{
		"a9772906f6be9a06ad023a9182e5c8fa",
		"6cfa7e8fb83251f5da56e96cde430311",
		"d3684710e85697650d849b218cfe6c69",
		"8cba155102f1692893f5a8cd0eee5358",
		"f21ef90993dd4f7f0ba564853ef3dfc7",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func FuzzBodies(f *testing.F) {
	for _, test := range goodBodies {
		f.Add([]byte(test.body))
	}
	for _, test := range badBodies {
		f.Add([]byte(test.body))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		for name, parse := range parsers {
			given := bytes.Clone(body)
			got, problem := parse(given)
			if !bytes.Equal(given, body) {
				t.Fatalf("%s changed the body to %q", name, given)
			}
			if problem != nil {
				if problem.Status != 400 && problem.Status != 413 || len(problem.Detail) > maxDetailBytes || strings.Contains(problem.Detail, "%!") && !bytes.Contains(body, []byte("%")) {
					t.Fatalf("%s: %v", name, problem)
				}
				continue
			}
			text := jsontext.Value(bytes.TrimPrefix(bytes.Clone(body), []byte("\ufeff")))
			if len(body) == 0 {
				continue
			}
			if err := text.Format(jsontext.Multiline(true), jsontext.ReorderRawObjects(true), jsontext.EscapeForHTML(true)); err != nil {
				t.Fatalf("%s took a body that is not JSON: %v", name, err)
			}
			respelt, problem := parse(text)
			if diff := cmp.Diff(got, respelt); problem != nil || diff != "" {
				t.Fatalf("%s reads %s otherwise: %v\n%s", name, text, problem, diff)
			}
		}
	})
}
