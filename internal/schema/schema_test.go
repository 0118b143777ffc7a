package schema

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/synodsync/synod/internal/canonical"
	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/jsonvalue"
)

func compiled(t testing.TB, text string) *Schema {
	t.Helper()
	s, err := Compile([]byte(text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return s
}

func recordOf(object []byte) *engine.Record {
	record := &engine.Record{Fields: []engine.Field{{Name: " unset"}}}
	for name, value := range jsonvalue.Members(object) {
		record.Fields = append(record.Fields, engine.Field{Name: name, Value: value})
	}
	return record
}

const (
	draft4 = `"$schema":"http://json-schema.org/draft-04/schema#",`
	draft7 = `"$schema":"http://json-schema.org/draft-07/schema#",`
)

var keywords = []string{
	`true`, `false`, `{}`, `{"type":"integer"}`, `{"type":["string","null"]}`, `{"type":"number"}`, `{"type":"boolean"}`,
	`{"type":"array"}`, `{"type":"object"}`, `{"const":{"b":2.0,"a":1}}`, `{"const":null}`, `{"enum":[1.0,"a","<",[1,2],null]}`,
	`{"minimum":1,"maximum":2.5}`, `{"exclusiveMinimum":0.1,"exclusiveMaximum":3}`, `{"multipleOf":0.1}`, `{"multipleOf":3}`,
	`{"minLength":2}`, `{"maxLength":1}`, `{"pattern":"^a+$"}`, `{"format":"email"}`,
	`{"minItems":1,"maxItems":2}`, `{"uniqueItems":true}`, `{"items":{"type":"integer"}}`, `{"prefixItems":[{"const":1}],"items":false}`,
	`{"prefixItems":[true]}`, `{"contains":{"const":2}}`, `{"contains":{"const":1},"minContains":0,"maxContains":1}`,
	`{"required":["a"]}`, `{"minProperties":1,"maxProperties":1}`, `{"properties":{"a":{"type":"integer"}}}`,
	`{"properties":{"a":true},"patternProperties":{"^b":{"minimum":3}},"additionalProperties":false}`,
	`{"additionalProperties":{"type":"integer"}}`, `{"propertyNames":{"maxLength":1}}`, `{"dependentRequired":{"a":["b"]}}`,
	`{"dependentSchemas":{"a":{"properties":{"b":{"const":2}}}}}`, `{"unevaluatedProperties":{"const":1}}`,
}

var values = []string{
	`null`, `true`, `false`, `0`, `1`, `2.5`, `3`, `0.1`, `0.10000000000000000001`, `-6`, `1e50`, `""`, `"a"`, `"aa"`, `"é"`, `"<"`, `"\n"`,
	`[]`, `[1]`, `[1,2]`, `[1,1]`, `[2,"a",3]`, `[[1],[1]]`, `[{"a":1},{"a":2}]`,
	`{}`, `{"a":1}`, `{"a":"x"}`, `{"b":3}`, `{"a":1,"b":2}`, `{"a":1,"bb":3}`, `{"a":{"a":{}}}`, `{"a":[1,2],"c":1}`,
}

func TestVerdictsAgreeWithTheLibrary(t *testing.T) {
	schemas := []string{
		`{"properties":{"a":{"$ref":"#"}},"type":"object"}`,
		`{"$defs":{"n":{"$anchor":"n","type":"integer"}},"$ref":"#n","minimum":1}`,
		`{` + draft4 + `"minimum":1,"exclusiveMinimum":true}`,
		`{` + draft7 + `"definitions":{"n":{"type":"integer"}},"$ref":"#/definitions/n","minimum":1}`,
		`{` + draft7 + `"items":[{"const":1}],"additionalItems":false}`,
		`{` + draft7 + `"items":{"type":"integer"},"additionalItems":false}`,
		`{` + draft7 + `"dependencies":{"a":["b"],"b":{"required":["c"]}}}`,
	}
	for i, a := range keywords {
		schemas = append(schemas, a, `{"not":`+a+`}`, `{"items":`+a+`}`, `{"properties":{"a":`+a+`}}`)
		for j := i % 3; j < len(keywords); j += 3 {
			form := []string{
				`{"allOf":[%s,%s],"unevaluatedProperties":false,"unevaluatedItems":false}`,
				`{"anyOf":[%s,%s],"unevaluatedProperties":false,"unevaluatedItems":{"const":2}}`,
				`{"oneOf":[%s,%s]}`,
				`{"if":%s,"then":%s,"else":{"minimum":1},"unevaluatedProperties":false}`,
			}[(i+j/3)%4]
			schemas = append(schemas, fmt.Sprintf(form, a, keywords[j]))
		}
	}
	parse := func(text string) any {
		v, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
	for _, text := range schemas {
		ours, library := compiled(t, text), jsonschema.NewCompiler()
		if err := library.AddResource(base, parse(text)); err != nil {
			t.Fatal(err)
		}
		theirs := library.MustCompile(base)
		for _, value := range values {
			raw, _ := canonical.Value([]byte(value))
			violations := ours.CheckIntent(raw, nil)
			if want := theirs.Validate(parse(value)); (want == nil) != (len(violations) == 0) {
				t.Errorf("%s on %s: %v, but the library says %v", text, value, violations, want)
			}
			if raw[0] == '{' && len(ours.CheckRecord(recordOf(raw), nil)) != len(violations) {
				t.Errorf("%s on %s: a record is judged otherwise", text, value)
			}
		}
	}
}

func TestViolations(t *testing.T) {
	s := compiled(t, `{"required":["title"],"additionalProperties":false,"properties":{
		"a/b":{"type":["string","null"]}, "kind":{"enum":["x",1.50]}, "n":{"exclusiveMaximum":1e60,"multipleOf":0.3},
		"tags":{"maxItems":1,"uniqueItems":true,"items":{"minLength":2,"pattern":"^a"}}}}`)
	var got []string
	for _, v := range s.CheckRecord(recordOf([]byte(`{"a/b":1,"kind":"y","n":1e999999999,"tags":["b","b"],"z":1}`)), nil) {
		if got = append(got, v.Message); !strings.HasPrefix(v.Message, v.Path+" ") {
			t.Errorf("%q has the path %q", v.Message, v.Path)
		}
	}
	if diff := cmp.Diff([]string{
		`/a~1b must be of type null or string`, `/kind must be one of "x", 1.5`,
		`/n must be less than 1e60`, `/n must be a multiple of 0.3`,
		`/tags/0 must have at least 2 characters`, `/tags/0 must match the pattern ^a`,
		`/tags/1 must have at least 2 characters`, `/tags/1 must match the pattern ^a`,
		`/tags must have at most 1 item`, `/tags/1 repeats item 0`, `/z is not allowed`, `/title is required`,
	}, got); diff != "" {
		t.Error(diff)
	}
}

func TestHostileValues(t *testing.T) {
	var distinct strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&distinct, "%de999,", i+1)
	}
	list := func(items string) string { return "[" + strings.TrimSuffix(items, ",") + "]" }
	const exhausted = "the intent takes too much work to check against its schema"
	branching := `{"anyOf":[{"items":{"$ref":"#/$defs/d"},"minItems":2},{"items":{"$ref":"#/$defs/d"},"minItems":2}]}`
	nested := strings.Repeat("[", 60) + strings.Repeat("]", 60)
	for name, test := range map[string]struct {
		schema, value, first string
		count                int
	}{
		"largest list":  {schema: `{"items":{"type":"integer","minimum":0}}`, value: list(strings.Repeat("1,", 520_000))},
		"longest text":  {schema: `{"pattern":"^[a-z]+$","minLength":1}`, value: `"` + strings.Repeat("a", 1<<20) + `"`},
		"unique":        {schema: `{"uniqueItems":true,"items":{"type":"integer"}}`, value: list(distinct.String())},
		"exponents":     {schema: `{"items":{"multipleOf":2,"minimum":0}}`, value: list(strings.Repeat("1e999999999,", 50_000))},
		"all wrong":     {`{"items":false}`, list(strings.Repeat("1,", 500_000)), "/0 is not allowed", MaxViolations},
		"long name":     {`{"additionalProperties":false}`, `{"` + strings.Repeat("é", 1<<18) + `":1}`, "the intent has a part that is not allowed", 1},
		"slow pattern":  {`{"pattern":"(a?){900}b"}`, `"` + strings.Repeat("a", 1<<20) + `"`, exhausted, 1},
		"branching":     {`{"$defs":{"d":` + branching + `},"$ref":"#/$defs/d"}`, nested, exhausted, 1},
		"cut short not": {`{"$defs":{"d":` + branching + `},"not":{"$ref":"#/$defs/d"}}`, nested, exhausted, 1},
	} {
		t.Run(name, func(t *testing.T) {
			var work engine.Work
			violations := compiled(t, test.schema).CheckIntent([]byte(test.value), &work)
			if len(violations) != test.count || test.count > 0 && violations[0].Message != test.first {
				t.Errorf("got %.200v", violations)
			}
			if work <= 0 || work > MaxSteps*stepBytes {
				t.Errorf("the work is %d", work)
			}
		})
	}
}

func TestFaults(t *testing.T) {
	for text, want := range map[string]string{
		`5`:                                   "got number",
		`{"properties":{"a":{"type":"int"}}}`: "/properties/a/type: ",
		`{"minLength":-1,"required":5}`:       "/minLength: ",
		`{"items":{"pattern":"(?=a)"}}`:       "/items/pattern: ",
		`{"pattern":"` + strings.Repeat("a{999}", 20) + `"}`:  "/pattern: ",
		`{"items":{"$ref":"https://example.invalid/a"}}`:      `/items/$ref: "https://example.invalid/a" is not part of the schema`,
		`{"$ref":"file:///schema.json"}`:                      `/$ref: "file:///schema.json" is not part of the schema`,
		`{"$ref":"other.json"}`:                               `/$ref: "other.json" is not part of the schema`,
		`{"$schema":"https://example.invalid/meta"}`:          `/$schema: "https://example.invalid/meta" is not part of the schema`,
		`{"not":{"$ref":"#/$defs/none"}}`:                     `/not/$ref: the schema has no part "#/$defs/none"`,
		`{"allOf":[{"$ref":"#"}]}`:                            "the schema refers to itself in a loop",
		`{"$dynamicAnchor":"a","items":{"$dynamicRef":"#a"}}`: "/items: $dynamicRef",
		`{"maximum":1e999999999}`:                             "/maximum: a number's exponent",
		`{"enum":[` + strings.Repeat("1,", 30_000) + `1]}`:    "a schema may have about",
	} {
		if _, err := Compile([]byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.80s\ngave %.300v\nwant %s", text, err, want)
		}
	}
}
