package script

import (
	"fmt"
	"strings"
	"testing"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/jsonvalue"
)

func recordOf(object string) *engine.Record {
	record := new(engine.Record)
	for name, value := range jsonvalue.Members([]byte(object)) {
		record.Fields = append(record.Fields, engine.Field{Name: name, Value: value})
	}
	record.Fields = append(record.Fields, engine.Field{Name: "zunset"})
	return record
}

func compiled(t testing.TB, text string) *Rule {
	t.Helper()
	rule, err := NewCompiler().Rule(text, Auth, Space, Entity, Record, Old, New, Kind, Params, Claims)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return rule
}

func TestRules(t *testing.T) {
	const fields = `{"big":1e50,"fine":0.10000000000000000001,"half":0.5,"huge":1e400,"list":[1,{"a":null}],"owner":"ana"}`
	input := &Input{
		Subject: engine.Subject{Space: "s", Entity: "e", Caller: &engine.Caller{Actor: "ana", Roles: []string{"a"}, Attributes: []byte(`{"org":7}`)}},
		Record:  recordOf(fields), Old: recordOf(fields), Kind: "delete",
		Params: map[string]string{"b": "2", "a": "1", "c": "3"}, Claims: []byte(`{"n": 1.0}`),
	}
	for text, want := range map[string]string{
		`[space, entity, kind, new, params.keys(), claims]`:           `["s","e","delete",null,["a","b","c"],{"n":1}]`,
		`[auth.actor, auth.integration, auth.roles, auth.attributes]`: `["ana","",["a"],{"org":7}]`,
		`["owner" in record, "zunset" in record, 1 in record]`:        `[true,false,false]`,
		`[len(record), record.get("zunset", 5), record.items()[2]]`:   `[6,5,["half",0.5]]`,
		`[k for k in record if k < "g"]`:                              `["big","fine"]`,
		`[old == record, dict(old) == record, old != new, old == {}]`: `[true,true,true,false]`,
		`record`:                       fields,
		`record | {"list": 0, "a": 1}`: `{"a":1,"big":1e50,"fine":0.10000000000000000001,"half":0.5,"huge":1e400,"list":0,"owner":"ana"}`,
		"# why\nrecord['owner'] == 'bo' or\n    auth.actor == 'ana' # x": `true`,

		`[type(record[k]) for k in ("big", "fine", "half", "huge")]`:                     `["int","float","float","float"]`,
		`[record["big"] + 1, record["half"] * 3, record["fine"] * 2]`:                    `[1` + strings.Repeat("0", 49) + `1,1.5,0.2]`,
		`[-record["fine"], abs(-record["huge"]), int(record["fine"])]`:                   `[-0.10000000000000000001,1e400,0]`,
		`[record["fine"] > 0.1, record["fine"] == 0.1, record["huge"] > 1e308]`:          `[true,false,true]`,
		`sorted([record["huge"], 0.1, record["fine"], -1])`:                              `[-1,0.1,0.10000000000000000001,1e400]`,
		`"%s %f {}".format(record["fine"]) % (record["huge"], record["fine"])`:           `"1e400 0.100000 0.10000000000000000001"`,
		`[record["big"] * record["big"] * 1` + strings.Repeat("0", 40) + `, 1e21, -0.0]`: `[1e140,1000000000000000000000,0]`,
		`{"\uffff": 1, "\U00010000": 2}`:                                                 "{\"\U00010000\":2,\"\uffff\":1}",

		`record["none"]`: "", `record.pop("owner")`: "", `record["list"].append(1)`: "", `record["list"][1].clear()`: "",
		`auth.roles.append("b")`: "", `params.update(a="")`: "", `record["huge"] * 2`: "", `"é"[:1]`: "", `{1: 2}`: "", `len`: "",
	} {
		if got := compiled(t, text).JSON(input); string(got) != want {
			t.Errorf("%s\ngave %s\nwant %s", text, got, want)
		}
	}
}

func TestAnAdminHasEveryRole(t *testing.T) {
	input := &Input{Subject: engine.Subject{Caller: &engine.Caller{Admin: true, Roles: []string{"a", "z"}}}}
	if got := compiled(t, `["editor" in auth.roles, "editor" in ["a"], auth.roles]`).JSON(input); string(got) != `[true,false,["a","server","z"]]` {
		t.Errorf("got %s", got)
	}
}

func TestRuleFaults(t *testing.T) {
	for text, want := range map[string]string{
		"":                        "1: this is not one expression",
		"1) or (2":                "1: this is not one expression",
		"space ==":                "1: the expression is incomplete",
		"space = 1":               "1: got '='",
		"True and\nentity":        "2: undefined: entity",
		"refuse('a')":             "1: undefined: refuse",
		"auth.user == 1":          "1: auth has no .user",
		"record.owner == space":   `1: record is a dict and has no .owner; write record.get("owner")`,
		"[x for x.y in [record]]": "1: cannot assign",
	} {
		if _, err := NewCompiler().Rule(text, Space, Auth, Record); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q\ngave %v\nwant %s", text, err, want)
		}
	}
}

func TestNeededParams(t *testing.T) {
	for text, want := range map[string]string{
		`record.get("x") == params["a"]`:                        "a",
		`params["b"] < entity and (int(params["a"]) and space)`: "a b",
		`params["a"] == "all" or entity == params["b"]`:         "a",
		`not (params["a"] and params["b"])`:                     "a",
		`params["b"] if params["a"] else params["c"]`:           "a",
		`"a" not in params or entity == params["a"]`:            "",
		`params.get("a") or params[entity] or record["b"]`:      "",
		`[params["a"] for params in [{"a": 1}]]`:                "",
		`(lambda params: params["a"])({"a": 1})`:                "",
	} {
		if got := strings.Join(compiled(t, text).NeededParams(), " "); got != want {
			t.Errorf("%s needs %q, want %q", text, got, want)
		}
	}
}

func TestDigest(t *testing.T) {
	seen := map[[32]byte]string{}
	for _, same := range [][]string{
		{`space == "a"`, "(space)=='a' # why", "space ==\n  (\"\\x61\")"},
		{`space != "a"`}, {`entity == "a"`}, {`space == 1`, `space == 0x1`}, {`space == "1"`}, {`space == 1.0`},
		{`space[1:]`}, {`space[:1]`}, {`space[::1]`}, {`[1, [2]]`}, {`[[1], 2]`}, {`1 - 2 - 3`, `(1 - 2) - 3`}, {`1 - (2 - 3)`},
	} {
		digest := compiled(t, same[0]).Digest()
		if other, clash := seen[digest]; clash {
			t.Errorf("%s and %s have one digest", same[0], other)
		}
		seen[digest] = same[0]
		for _, text := range same {
			if compiled(t, text).Digest() != digest {
				t.Errorf("%s and %s differ", same[0], text)
			}
		}
	}
}

// TestCost pins what rules cost. Where a budget runs out decides what replicas
// store, so these numbers may change only with the log's logic version.
func TestCost(t *testing.T) {
	var wide strings.Builder
	for i := range 1023 {
		fmt.Fprintf(&wide, `"f%04d":"%s",`, i, strings.Repeat("x", 1000))
	}
	record := recordOf(`{` + wide.String() + `"owner":"ana"}`)
	for _, test := range []struct {
		text  string
		holds bool
		steps int64
	}{
		{`record.get("owner") == auth.actor`, true, 11},
		{`old == new`, true, 17423},
		{`len(record.values()) == 1024`, true, 40945},
		{`sorted([x * 7 % 10 for x in range(10)], key=lambda x: "%d" % x)[0] == 0`, true, 585},
		{`[1 for x in range(1000000000)]`, false, RuleSteps},
		{`not "a" * 1000000000`, false, RuleSteps},
	} {
		var work engine.Work
		input := &Input{Subject: engine.Subject{Caller: &engine.Caller{Actor: "ana"}, Work: &work}, Record: record, Old: record, New: record}
		if holds := compiled(t, test.text).Holds(input); holds != test.holds || int64(work) != test.steps*stepBytes {
			t.Errorf("%s: %t after %d steps", test.text, holds, work/stepBytes)
		}
	}
}
