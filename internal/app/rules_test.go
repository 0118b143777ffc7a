package app_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/synodsync/synod/internal/app"
	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/expect"
)

func TestTeamRules(t *testing.T) {
	team := compile(t, sampleFiles(t, "team"))
	s := newSpace(t, team)
	wantText(t, s.put("tasks", "t", `{"title":"a","private":true,"owner":"ana"}`), "ok")
	wantText(t, s.put("tasks", "u", `{"title":""}`), "refused invalid_entity_state: /title must have at least 1 character")
	wantText(t, s.put("seats", "a", `{}`), "refused forbidden: the write rule…")
	wantText(t, s.put("other", "a", `{}`), "refused unknown_collection…")
	s.caller = engine.Caller{Actor: "bo"}
	wantText(t, s.put("tasks", "t", `{"title":"b"}`), "refused forbidden: the record is not yours to read")
	s.caller.Roles = []string{"viewer"}
	wantText(t, s.put("tasks", "v", `{"title":"b"}`), "refused forbidden: the write rule…")

	subject, task := engine.Subject{Caller: &s.caller}, engine.GetRecord(s.state, "tasks", "t")
	got := []bool{
		team.View("open_tasks").Matches(subject, task, nil),
		team.View("tasks_of").Matches(subject, task, map[string]string{"owner": "ana"}),
		team.View("tasks_of").Matches(subject, task, map[string]string{"owner": "bo"}),
		team.View("tasks_of").Matches(subject, task, nil),
	}
	expect.Equal(t, "matches", got, []bool{true, true, false, false})
}

func TestWriteRuleSeesBothVersions(t *testing.T) {
	s := newSpace(t, manifest(t, `
collections:
  c:
    write: |
      kind == "create" and old == None and entity == space + "1" or
      kind == "update" and new["n"] > old["n"]`))
	wantText(t, s.put("c", "s2", `{"n":1}`), "refused forbidden…")
	wantText(t, s.put("c", "s1", `{"n":1}`), "ok")
	wantText(t, s.put("c", "s1", `{"n":1.00000000000000000001}`), "ok")
	wantText(t, s.put("c", "s1", `{"n":1}`), "refused forbidden…")
	wantText(t, s.put("c", "s1", `{"n":"fails"}`), "refused forbidden…")
}

func TestAccess(t *testing.T) {
	game := compile(t, sampleFiles(t, "game"))
	for _, test := range []struct {
		caller engine.Caller
		want   bool
	}{
		{engine.Caller{Actor: "ana"}, true}, {engine.Caller{Actor: "bo"}, false},
		{engine.Caller{Roles: []string{"server"}}, true}, {engine.Caller{Admin: true}, true},
	} {
		if allowed, ruled := game.Access(&test.caller, "player-ana"); allowed != test.want || !ruled {
			t.Errorf("%+v: %t, %t", test.caller, allowed, ruled)
		}
	}
}

func TestCaller(t *testing.T) {
	const both = `auth: {roles: 'claims["groups"]', attributes: 'claims["more"]'}`
	long := `"` + strings.Repeat("x", 17<<10) + `"`
	for _, test := range []struct {
		app, claims string
		roles       []string
		attributes  string
	}{
		{"{}", `{"groups":["x"]}`, []string{"a", "b"}, ""},
		{both, `{"groups": ["y","x","y"], "more": {"b": 1.0, "a": [2]}}`, []string{"x", "y"}, `{"a":[2],"b":1}`},
		{both, `{}`, nil, ""},
		{both, `{"groups":"x","more":[1]}`, nil, ""},
		{both, `{"groups":["x",null],"more":{}}`, nil, ""},
		{both, `{"groups":[` + long + `],"more":{"a":` + long + `}}`, nil, ""},
		{`auth: {attributes: '{"org": claims.get("o")}'}`, `{"o":7}`, []string{"a", "b"}, `{"org":7}`},
	} {
		a, token := manifest(t, test.app), app.Token{Actor: "ana", Integration: "web", Roles: []string{"b", "a", "b"}, Claims: []byte(test.claims)}
		want := engine.Caller{Actor: "ana", Integration: "web", Roles: test.roles}
		if test.attributes != "" {
			want.Attributes = []byte(test.attributes)
		}
		for range 2 {
			if diff := cmp.Diff(want, a.Caller(token)); diff != "" || token.Roles[0] != "b" {
				t.Errorf("%.80s: %s", test.claims, diff)
			}
		}
	}
}

func TestScope(t *testing.T) {
	const guarded, view = "collections: {a: {read: entity}, b: }", "\nviews: {v: {collection: a, where: space}}"
	for _, test := range []struct {
		before, after string
		// changed lists the readers whose scope differs.
		changed string
	}{
		{guarded + view, "collections: {b: {write: kind}, c: , a: {read: '(entity) # same'}}" + view, ""},
		{guarded + view, "collections: {a: {read: space}, b: }" + view, "user user/v"},
		{guarded + view, "collections: {a: {read: entity}, b: {read: entity}}" + view, "user"},
		{guarded + view, guarded + "\nviews: {v: {collection: a}}", "user/v admin/v"},
		{guarded + view, guarded + "\nviews: {v: {collection: b, where: space}}", "user/v admin/v"},
		{`collections: {"*": {read: entity}}` + view, `collections: {"*": {read: entity}, a: {read: entity}}` + view, ""},
		{`collections: {"*": {read: entity}}` + view, `collections: {"*": {read: entity}, b: }` + view, "user"},
		{`collections: {"*": {read: entity}}` + view, `collections: {"*": {read: entity}, a: }` + view, "user user/v"},
	} {
		before, after := manifest(t, test.before), manifest(t, test.after)
		var changed []string
		for _, reader := range []string{"user", "user/v", "admin", "admin/v"} {
			who, name, _ := strings.Cut(reader, "/")
			caller := &engine.Caller{Admin: who == "admin"}
			if !bytes.Equal(before.Scope(caller, before.View(name)), after.Scope(caller, after.View(name))) {
				changed = append(changed, reader)
			}
		}
		if got := strings.Join(changed, " "); got != test.changed {
			t.Errorf("%s\nto %s\nchanges %q", test.before, test.after, got)
		}
	}
	open := manifest(t, "collections: {a: {write: kind, read: 'True'}}")
	if caller := new(engine.Caller); !bytes.Equal(open.Scope(caller, nil), app.Default().Scope(caller, nil)) {
		t.Error("an app with no read rules has a scope of its own")
	}
}

func BenchmarkReadRule(b *testing.B) {
	tasks := compile(b, sampleFiles(b, "team")).Collection("tasks")
	for _, extra := range []int{0, 1022} {
		record := new(engine.Record)
		for i := range extra {
			record.Fields = append(record.Fields, engine.Field{Name: fmt.Sprintf("f%04d", i), Value: []byte(`"` + strings.Repeat("x", 1000) + `"`)})
		}
		record.Fields = append(record.Fields, engine.Field{Name: "owner", Value: []byte(`"ana"`)}, engine.Field{Name: "private", Value: []byte("true")})
		b.Run(fmt.Sprint(len(record.Fields), " fields"), func(b *testing.B) {
			subject := engine.Subject{Caller: &engine.Caller{Actor: "ana"}}
			b.ReportAllocs()
			for b.Loop() {
				if !tasks.Readable(subject, record) {
					b.Fatal("the rule says no")
				}
			}
		})
	}
}

func BenchmarkSchema(b *testing.B) {
	tasks := compile(b, sampleFiles(b, "team")).Collection("tasks")
	record := &engine.Record{Fields: []engine.Field{{Name: "done", Value: []byte("true")}, {Name: "title", Value: []byte(`"Buy milk"`)}}}
	b.ReportAllocs()
	for b.Loop() {
		if tasks.Validate(record, nil) != nil {
			b.Fatal("the record is invalid")
		}
	}
}

func BenchmarkCaller(b *testing.B) {
	token := app.Token{Actor: "ana", Roles: []string{"a"}, Claims: []byte(`{"sub":"ana","exp":1900000000,"groups":["a","b"]}`)}
	for name, text := range map[string]string{"plain": "", "mapped": `auth: {roles: 'claims["groups"]'}`} {
		a := manifest(b, text)
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				a.Caller(token)
			}
		})
	}
}
