package app_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/synodsync/synod/internal/app"
	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/protocol"
)

func detail(err error) string {
	if problem, ok := errors.AsType[*protocol.Problem](err); ok && problem.Code == protocol.CodeInvalidRequest {
		return problem.Detail
	}
	return fmt.Sprintf("not an invalid request: %v", err)
}

func TestRefusals(t *testing.T) {
	bomb := "collections:\n  c:\n    schema:\n      a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("      a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 8))
	}
	const command = "commands:\n  c:\n    run: s.star:run\n"
	for _, test := range []struct{ text, want string }{
		{"\n", "app.yaml:1: the file is empty…"},
		{"colections: {}", `app.yaml:1: unknown key "colections"…`},
		{"collections:\n  c:\n    raed: 'True'", `app.yaml:3: unknown key "raed" in collections.c…`},
		{"collections:\n  c:\n    read:", "app.yaml:3: collections.c.read must be a single value, not empty"},
		{"collections:\n  c:\n    conflicts: newest", `app.yaml:3: collections.c.conflicts: "newest" is not preserve…`},
		{"collections:\n  '..': {}", `app.yaml:2: the name of a collection may not be ".."`},
		{"collections:\n  c:\n    fields:\n      '': {}", "app.yaml:4: the name of a field is empty"},
		{"collections:\n  c:\n    read: 'old == 1'", "app.yaml:3: collections.c.read: undefined: old…"},
		{"\naccess: record", "app.yaml:2: access: undefined: record; this rule sees space, auth"},
		{"access: | # why\n  space == 'a' or\n  space === 'b'\n", "app.yaml:3: access: got '='…"},
		{"access: >-\n  space ==\n", "app.yaml:2: access: the expression is incomplete"},
		{"auth:\n  roles: auth.roles", "app.yaml:2: auth.roles: undefined: auth…"},
		{"collections:\n  c:\n    schema:\n      properties:\n        a:\n          type: text", "app.yaml:6: collections.c.schema/properties/a/type: …"},
		{"collections:\n  c:\n    schema:\n      type: object\n      $ref: s.star", `app.yaml:5: collections.c.schema/$ref: "s.star" is not part…`},
		{"collections:\n  c:\n    schema:", "app.yaml:3: collections.c.schema: …"},
		{"collections: {c: }\nviews:\n  v:\n    collection: d", `app.yaml:4: the view "v" needs one of the app's collections, and "d" is not one`},
		{"views:\n  v:\n    where: 'True'", `app.yaml:2: views.v needs the key "collection"`},
		{"mutation_ids: global", `app.yaml:1: mutation_ids must be space or cluster, not "global"`},
		{"retention:\n  commits: 30", `app.yaml:2: retention.commits: "30" is not a duration…`},
		{"retention:\n  keys: 0s", "app.yaml:2: retention.keys must be at least 1ms"},
		{"retention:\n  bytes: 1GB", `app.yaml:2: retention.bytes: "1GB" is not a size…`},
		{"retention:\n  envelopes: -1", "app.yaml:2: retention.envelopes may not be negative"},
		{"commands:\n  c: {run: s.star}", "app.yaml:2: run must be written file:function…"},
		{"commands:\n  c: {run: 't.star:run'}", `app.yaml:2: the app has no file "t.star"`},
		{"commands:\n  c: {run: 's.star:walk'}", `app.yaml:2: s.star has no function "walk"`},
		{"commands:\n  c: {run: 's.star:one'}", "app.yaml:2: one in s.star must take (ctx, intent)"},
		{"commands:\n  c: {run: 'sub/bad.star:run'}", "sub/bad.star:2: undefined: nothing"},
		{"commands:\n  c: {run: 'latin.star:run'}", "latin.star:2: the line is not UTF-8…"},
		{"commands:\n  c: {run: 'a/../../s.star:run'}", `app.yaml:2: the path "a/../../s.star" does not name a file within…`},
		{"commands:\n  c: {run: 'sub\\bad.star:run'}", `app.yaml:2: the path "sub\\bad.star" must be written with /…`},
		{"game: /catalog.yaml", `app.yaml:1: the path "/catalog.yaml" does not name…`},
		{"game: s.star", "s.star:…"},
		{"commands:\n  player/sync: {run: 's.star:run'}", `app.yaml:2: every app has the command "player/sync" already`},
		{"game: catalog.yaml\ncommands:\n  mail/send: {run: 's.star:run'}", `app.yaml:3: the game has the command "mail/send" already`},
		{"commands:\n  a//b: {run: 's.star:run'}", `app.yaml:2: a part of the command's name "a//b" is empty`},
		{command + "    capabilities:\n    - a\n    - a", `app.yaml:6: the capability "a" is listed twice`},
		{command + "    capabilities: ['a,b']", `app.yaml:4: the capability "a,b" could not be listed…`},
		{command + "    allow: entity", "app.yaml:4: commands.c.allow: undefined: entity…"},
		{command + "    intent: {required: a}", "app.yaml:4: commands.c.intent/required: …"},
		{bomb, "app.yaml:…"},
		{strings.Repeat("#", 1<<20+1), "app.yaml:1: the file has more than…"},
	} {
		files := map[string]string{
			"app.yaml": test.text, "s.star": "def run(ctx, intent): pass\ndef one(ctx): pass", "sub/bad.star": "\nnothing()",
			"latin.star": "\n# caf\xe9", "catalog.yaml": sampleFiles(t, "game")["catalog.yaml"],
		}
		_, err := app.Compile(files)
		wantText(t, detail(err), test.want)
		_, err = app.Read(saved(t, files))
		wantText(t, detail(err), test.want)
	}
	_, err := app.Compile(nil)
	wantText(t, detail(err), `app.yaml:1: the app has no file "app.yaml"`)
	_, err = app.Compile(map[string]string{"app.yaml": "", "../x": ""})
	wantText(t, detail(err), `app.yaml:1: the path "../x" does not name…`)
}

func saved(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestReadStaysInTheFolder(t *testing.T) {
	outer := saved(t, map[string]string{"app/app.yaml": "game: link.yaml", "outside.yaml": ""})
	if err := os.Symlink("../outside.yaml", filepath.Join(outer, "app", "link.yaml")); err != nil {
		t.Skip(err)
	}
	_, err := app.Read(filepath.Join(outer, "app"))
	wantText(t, detail(err), `app.yaml:1: cannot read "link.yaml"…`)
}

func TestFilesSavedOnWindows(t *testing.T) {
	for _, name := range []string{"team", "game"} {
		clean, windows := sampleFiles(t, name), map[string]string{"README.md": "unused"}
		for path, text := range clean {
			windows[path] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
		}
		read, err := app.Read(saved(t, windows))
		if err != nil || len(clean) != 2 || !maps.Equal(read, clean) || !maps.Equal(compile(t, windows).Files(), clean) {
			t.Errorf("%s: the files differ: %v", name, err)
		}
	}
}

func TestSettings(t *testing.T) {
	a := manifest(t, `
mutation_ids: cluster
retention: {commits: 12h, bytes: 64MiB, envelopes: 0}
collections:
  bare:
  notes: {conflicts: reject, fields: {pinned: {conflicts: client_wins}, plain: }, write: false, read: True}`)
	notes := a.Collection("notes")
	got := []any{
		a.ClusterIDs(), a.Retention(), a.Collection("other") == nil, a.Collection("bare").Policy("f"),
		notes.Policy("pinned"), notes.Policy("plain"), notes.Guarded(), notes.Writable(engine.Subject{}, protocol.KindCreate, nil, nil),
		manifest(t, `collections: {"*": {conflicts: server_wins}}`).Collection("any").Policy("f"),
	}
	want := []any{
		true, engine.Retention{Commits: 12 * time.Hour, Bytes: 64 << 20, Keys: 90 * 24 * time.Hour}, true, protocol.PolicyPreserve,
		protocol.PolicyClientWins, protocol.PolicyReject, false, false, protocol.PolicyServerWins,
	}
	expect.Equal(t, "the settings", got, want)
}

func TestDefault(t *testing.T) {
	a := app.Default()
	_, ruled := a.Access(new(engine.Caller), "s")
	got := []any{a.Files(), a.Retention(), a.Commands(), ruled, a.ClusterIDs(), a.Catalog() == nil, a.View("v") == nil, newSpace(t, a.WithPrint(nil)).put("any", "e", `{}`)}
	want := []any{
		map[string]string{}, engine.DefaultRetention(), []protocol.Command{{Name: "player/sync", Capabilities: []string{}, Idempotent: true}},
		false, false, true, true, "ok",
	}
	expect.Equal(t, "the default app", got, want)
}

func FuzzCompile(f *testing.F) {
	team := sampleFiles(f, "team")
	f.Add(team["app.yaml"], team["seats.star"])
	f.Add("auth: {roles: 'claims[\"r\"]'}\naccess: |\n  space[1:] in 'ab'\nretention: {keys: 1d}", "")
	f.Add(team["app.yaml"], "def reserve(ctx, intent, *a, **k):\n  d = {x: [x] * 2 for x in range(3)}\n  d[1] += '%s {}'.format(d).split()\n  return sorted(d.items())[::-1]")
	located := regexp.MustCompile(`^[^:]+:[1-9]\d*: `)
	f.Fuzz(func(t *testing.T, text, script string) {
		compiled, err := app.Compile(map[string]string{"app.yaml": text, "seats.star": script})
		if err != nil {
			if !located.MatchString(detail(err)) {
				t.Fatal(err)
			}
			return
		}
		if files := compiled.Files(); !maps.Equal(compile(t, files).Files(), files) {
			t.Fatal("the files change when they are compiled again")
		}
		if compiled.Command("seats/reserve") != nil {
			if got := newSpace(t, compiled).call("seats/reserve", `{"seat":"a"}`); strings.HasPrefix(got, "internal") {
				t.Fatal(got)
			}
		}
	})
}

func TestAMisspeltKeywordIsRefusedOnlyInANewApp(t *testing.T) {
	for schema, want := range map[string]string{
		"{requried: [a]}":                     `schema/requried: this is no keyword, and would check nothing; did you mean "required"?`,
		"{properties: {a: {maxlength: 3}}}":   `schema/properties/a/maxlength: this is no keyword, and would check nothing; did you mean "maxLength"?`,
		"{items: {anyOf: [{min_length: 3}]}}": `schema/items/anyOf/0/min_length: this is no keyword, and would check nothing; did you mean "minLength"?`,
		"{properties: {types: {const: {item: 1}}}, title: tpye, x-note: 1, note: 2, examples: [{typ: 1}]}": "",
	} {
		files := map[string]string{"app.yaml": "collections:\n  c:\n    schema: " + schema}
		_, err := app.Compile(files)
		expect.Must(t, err)
		if _, err = app.CompileNew(files); want == "" {
			expect.Must(t, err)
		} else {
			expect.Equal(t, schema, detail(err), "app.yaml:3: collections.c."+want)
		}
	}
}
