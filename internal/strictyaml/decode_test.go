package strictyaml_test

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/synodsync/synod/internal/strictyaml"
)

type part struct {
	Size int64 `yaml:"size,required"`
	On   *bool `yaml:"on"`
}

type file struct {
	Name    strictyaml.Located[string]            `yaml:"name"`
	Small   uint8                                 `yaml:"small"`
	Tags    []string                              `yaml:"tags"`
	Parts   strictyaml.Map[part]                  `yaml:"parts"`
	Keyed   map[strictyaml.Located[string]]string `yaml:"keyed"`
	Any     strictyaml.Scalar                     `yaml:"any"`
	Exact   strictyaml.Number                     `yaml:"exact"`
	Address netip.Addr                            `yaml:"address"`
	Schema  strictyaml.JSON                       `yaml:"schema"`
}

func TestDecode(t *testing.T) {
	const text = `name: 2024-01-01
small: 0x10
tags: [yes, "1", !!str 2]
parts:
  b: &base {size: 1_000, on: true}
  a:
    <<: *base
    size: 010
keyed: {7: seven}
any: 5
exact: +.10000000000000000001
address: 127.0.0.1
`
	want := file{
		Name: strictyaml.Located[string]{Value: "2024-01-01", Line: 1}, Small: 16, Tags: []string{"yes", "1", "2"},
		Parts: strictyaml.Map[part]{{Key: "b", Line: 5, Value: part{1000, new(true)}}, {Key: "a", Line: 6, Value: part{10, new(true)}}},
		Keyed: map[strictyaml.Located[string]]string{{Value: "7", Line: 9}: "seven"},
		Any:   "5", Exact: "0.10000000000000000001", Address: netip.MustParseAddr("127.0.0.1"),
	}
	for text, want := range map[string]file{
		text: want,
		"\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"): want,
		"---\n" + "# nothing\n":                           {},
		"":                                                {},
		"# nothing":                                       {},
		"tags:\nparts:\n":                                 {},
	} {
		var got file
		if err := strictyaml.Decode("f.yaml", text, &got); err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.EquateComparable(netip.Addr{}), cmpopts.IgnoreUnexported(strictyaml.JSON{})); diff != "" {
			t.Errorf("%q: %s", text, diff)
		}
	}
}

func TestErrors(t *testing.T) {
	bomb := "schema:\n  a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("  a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 10))
	}
	for _, test := range []struct{ text, want string }{
		{"parts:\n  a:\n    sise: 1", `3: unknown key "sise" in parts.a; the keys are size, on`},
		{"parts:\n  a:\n    on: true", `2: parts.a needs the key "size"`},
		{"name: a\n\nname: b", `3: the key "name" is repeated; it is first on line 1`},
		{"schema:\n  1: a\n  '1': b", `3: the key "1" is repeated; it is first on line 2`},
		{"[a]", "1: the file must be a mapping, not a list"},
		{"\nname:\nsmall: 1", "2: name must be text, not empty"},
		{"tags:\n- a\n- 5", "3: tags[1] must be text, not 5; put it in quotes"},
		{"small: 1.5", "1: small must be a whole number, not 1.5"},
		{"small: '1'", `1: small must be a whole number, not the text "1"`},
		{"small: 256", "1: small is out of range: 256"},
		{"small: -1", "1: small is out of range: -1"},
		{"parts: {a: {size: 9223372036854775808}}", "1: parts.a.size is out of range: 9223372036854775808"},
		{"parts: {a: {size: 1, on: yes}}", `1: parts.a.on must be true or false, not the text "yes"`},
		{"exact: .inf", `1: exact must be a number, not the text ".inf"`},
		{"any: [1]", "1: any must be a single value, not a list"},
		{"address: x", "1: address: ParseAddr"},
		{"name: a\n---\nname: b", "2: a second document starts here"},
		{"name: a\ntags: [a\n", "2: not valid YAML"},
		{"name: a\nparts:\n  a: 1\n b: 2\n", "4: not valid YAML"},
		{"name: a\nparts:\n\ta: 1\n", "3: not valid YAML: the line is indented with a tab"},
		{"tags: [a]\nname: \"a\" in b\n", "2: not valid YAML: a value that starts with a quote"},
		{"name: a\ntags: *none", "2: not valid YAML"},
		{"name: a\nany: \xff", "2: the line is not UTF-8"},
		{"name: a\nany: \x00", "2: the line has the control character U+0000"},
		{"name: !env HOME", "1: the tag !env is not supported"},
		{"schema: {[a]: b}", "1: a key must be text, not a list"},
		{"schema: {<<: 1}", "1: << merges mappings, not a number"},
		{"\nschema: &self [*self]", "2: values are nested more than 100 deep, or an alias contains itself"},
		{bomb, "7: aliases add more than 4194304 bytes to the file"},
	} {
		err := strictyaml.Decode("f.yaml", test.text, new(file))
		if err == nil || !strings.HasPrefix(err.Error(), "f.yaml:"+test.want) {
			t.Errorf("%q\ngave %v\nwant f.yaml:%s", test.text, err, test.want)
		}
	}
}

func TestJSON(t *testing.T) {
	const text = `
schema:
  maximum: 123456789012345678901234567890
  a/b:
    enum:
      - 1.e3
      - "\t"
      - {x: ~, y: True}
`
	var got file
	if err := strictyaml.Decode("f.yaml", text, &got); err != nil {
		t.Fatal(err)
	}
	if want := `{"maximum":123456789012345678901234567890,"a/b":{"enum":[1e3,"\t",{"x":null,"y":true}]}}`; string(got.Schema.Text) != want {
		t.Errorf("got %s", got.Schema.Text)
	}
	for pointer, want := range map[string]int{"": 2, "/maximum": 3, "/a~1b": 4, "/a~1b/enum/1": 7, "/a~1b/enum/2/y": 8, "/a~1b/enum/3": 5, "/none/x": 2} {
		if line := got.Schema.Line(pointer); line != want {
			t.Errorf("%q is on line %d, want %d", pointer, line, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add("a: &a {b: [1, 2.5e3, '~', ~]}\nc: {<<: *a}\nd: |\n  text\n")
	f.Fuzz(func(t *testing.T, text string) {
		var got strictyaml.JSON
		err := strictyaml.Decode("f.yaml", text, &got)
		if _, located := errors.AsType[*strictyaml.Error](err); !located && (err != nil || !jsontext.Value(got.Text).IsValid()) {
			t.Fatalf("got %s, %v", got.Text, err)
		}
	})
}
