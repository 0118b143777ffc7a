package openapi

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/protocol"
)

const problemType = "application/problem+json"

func TestTheDocumentIsValidOpenAPI(t *testing.T) {
	t.Parallel()
	doc := load(t)
	expect.Must(t, doc.Validate(t.Context(), openapi3.EnableExamplesValidation(), openapi3.EnableSchemaDefaultsValidation()))
	for id, operation := range operations(doc) {
		if id == "" || operation.Summary == "" || len(operation.Tags) != 1 || doc.Tags.Get(operation.Tags[0]) == nil {
			t.Errorf("the operation %q needs an id, a summary and one of the document's tags", id)
		}
	}
}

// constants reads the values of a string type's constants from package protocol.
func constants(t *testing.T, typeName string) map[string]bool {
	t.Helper()
	paths, err := filepath.Glob("../../protocol/*.go")
	expect.Must(t, err)
	values := map[string]bool{}
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		expect.Must(t, err)
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.ValueSpec); ok && len(spec.Values) == 1 {
				if name, ok := spec.Type.(*ast.Ident); ok && name.Name == typeName {
					values[strings.Trim(spec.Values[0].(*ast.BasicLit).Value, `"`)] = true
				}
			}
		}
	}
	return values
}

func enum(schemas ...*openapi3.SchemaRef) map[string]bool {
	values := map[string]bool{}
	for _, schema := range schemas {
		for _, value := range schema.Value.Enum {
			values[value.(string)] = true
		}
	}
	return values
}

func TestTheCodesAreProtocols(t *testing.T) {
	t.Parallel()
	components := load(t).Components
	described := enum(components.Schemas["Reason"].Value.AnyOf[0], components.Schemas["ResetReason"])
	for name, response := range components.Responses {
		narrowed := response.Value.Content[problemType].Schema.Value.AllOf[1].Value.Properties
		if narrowed["code"] == nil {
			continue
		}
		for code := range enum(narrowed["code"]) {
			described[code] = true
			expect.Equal[any](t, "the status of "+code+" in "+name, narrowed["status"].Value.Const, float64(protocol.Code(code).HTTPStatus()))
		}
	}
	want := constants(t, "Code")
	// The game's one error that is not a refusal.
	want["foreign_capability"] = true
	expect.Equal(t, "codes", described, want)
}

func TestTheChoicesAreProtocols(t *testing.T) {
	t.Parallel()
	schemas := load(t).Components.Schemas
	member := func(schema, name string) *openapi3.SchemaRef { return schemas[schema].Value.Properties[name] }
	var kinds []*openapi3.SchemaRef
	for _, change := range schemas["Change"].Value.OneOf {
		kinds = append(kinds, change.Value.Properties["kind"])
	}
	for typeName, described := range map[string]map[string]bool{
		"Status": enum(schemas["Status"]), "Policy": enum(schemas["Policy"]), "ChangeKind": enum(kinds...),
		"Kind": enum(member("Mutation", "kind")), "Op": enum(member("Operation", "op")),
		"OnConflict": enum(member("Push", "on_conflict")), "NodeState": enum(member("Node", "state")),
	} {
		expect.Equal(t, typeName, described, constants(t, typeName))
	}
}

func TestTheLimitsAreProtocols(t *testing.T) {
	t.Parallel()
	components := load(t).Components
	schemas := components.Schemas
	expect.Equal(t, "an id", *schemas["Id"].Value.MaxLength, protocol.MaxIDBytes)
	expect.Equal(t, "a push", *schemas["Push"].Value.Properties["mutations"].Value.MaxItems, protocol.MaxPushMutations)
	expect.Equal(t, "a record", *schemas["Fields"].Value.MaxProps, protocol.MaxRecordFields)
	expect.Equal[any](t, "a page", components.Parameters["Limit"].Value.Schema.Value.Default, float64(protocol.DefaultPageLimit))
}

// This covers the members that only a rare reply has.
func TestTheMembersAreProtocols(t *testing.T) {
	t.Parallel()
	schemas := load(t).Components.Schemas
	var compare func(of reflect.Type)
	compare = func(of reflect.Type) {
		for slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map}, of.Kind()) {
			of = of.Elem()
		}
		if of.Kind() != reflect.Struct || !strings.HasSuffix(of.PkgPath(), "/protocol") {
			return
		}
		schema := schemas[of.Name()]
		if schema == nil {
			t.Fatalf("protocol.%s has no schema", of.Name())
		}
		described, want := map[string]bool{}, map[string]bool{}
		for _, variant := range append(openapi3.SchemaRefs{schema}, schema.Value.OneOf...) {
			for name := range maps.Keys(variant.Value.Properties) {
				described[name] = true
			}
		}
		for _, field := range reflect.VisibleFields(of) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
				want[name] = true
				compare(field.Type)
			}
		}
		expect.Equal(t, "the members of "+of.Name(), described, want)
	}
	for _, body := range []any{
		protocol.Activity{}, protocol.App{}, protocol.Cluster{}, protocol.Commands{}, protocol.Envelope{}, protocol.Groups{},
		protocol.History{}, protocol.Page{}, protocol.Patch{}, protocol.Problem{}, protocol.Push{}, protocol.PushReply{},
		protocol.Receipt{}, protocol.Records{}, protocol.Replica{}, protocol.Restored{}, protocol.Spaces{}, protocol.Summary{},
		protocol.Verification{},
	} {
		compare(reflect.TypeOf(body))
	}
}
