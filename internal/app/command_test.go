package app_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/store"
	"github.com/synodsync/synod/protocol"
)

func TestSampleCommand(t *testing.T) {
	team := compile(t, sampleFiles(t, "team"))
	s := newSpace(t, team)
	wantText(t, s.call("seats/reserve", `{"seat":"a"}`), `ok {"seat":"a"} tickets@1{"sold":1}`)
	wantText(t, s.call("seats/reserve", `{"seat":"a"}`), "refused seat_taken: Seat a is taken.")
	wantText(t, s.call("seats/reserve", `{"seat":5}`), "invalid_request: the intent does not fit the command's schema: /seat must be of type string")
	wantText(t, s.call("seats/reserve", `{"seat":""}`), "script_failed: seats.star:3: the entity is empty")
	wantText(t, s.call("seats/reserve", `{"seat":"b"}`), `ok {"seat":"b"} tickets@2{"sold":2}`)
	wantText(t, string(engine.GetRecord(s.state, "seats", "b").Field("holder").Value), `"ana"`)
	want := []protocol.Command{
		{Name: "player/sync", Capabilities: []string{"tickets"}, Idempotent: true},
		{Name: "seats/reserve", Capabilities: []string{"tickets"}, Idempotent: true},
	}
	expect.Equal(t, "commands", team.Commands(), want)
}

func TestScripts(t *testing.T) {
	const numbers = `{"a":123456789012345678901234567890,"b":0.10000000000000000001,"c":1e400,"d":[1e-999999999,0.1,1e60,-9007199254740993]}`
	const failed = "script_failed: s.star:"
	for _, test := range []struct{ body, intent, want string }{
		{"pass", "", "ok {} a@1{} b@1{}"},
		{"return [ctx.space, ctx.now, ctx.auth.actor, ctx.random(1)]", "", `ok ["s",1800000000000,"ana",0]…`},
		{"ctx.state('a')['z'] = 1\nctx.state('a').update(revision=9, y=(2,))", "", `ok {} a@1{"y":[2],"z":1} b@1{}`},
		{"return intent", numbers, "ok " + numbers + "…"},
		{"ctx.state('a').update({k: intent[k] for k in intent})", numbers, "ok {} a@1" + numbers + "…"},
		{"ctx.put('things', 'e', intent)\nreturn dict(ctx.get('things', 'e').items())", numbers, "ok " + numbers + "…"},
		{"intent['a']['b'].append(2)\nreturn intent", `{"a":{"b":[1]}}`, `ok {"a":{"b":[1,2]}}…`},
		{"ctx.put('things', 'e', {'l': [1], 'x': 1})\nr = ctx.get('things', 'e')\nr['l'].append(2)\nr['y'] = r.pop('x')\nctx.put('things', 'f', r)\n" +
			"return ctx.list('things')", "", `ok [["e",{"l":[1],"x":1}],["f",{"l":[1,2],"y":1}]]…`},
		{"for e in 'abcd'.elems(): ctx.put('things', e, {})\nctx.delete('things', 'b')\n" +
			"return [ctx.get('things', 'b'), ctx.list('things', after='a', limit=1), len(ctx.list('things', after=None))]", "", `ok [null,[["c",{}]],3]…`},

		{"refuse('no')", "", "refused no: the command was refused"},
		{"sorted([1], key=lambda x: refuse('no', 'a' + 'é'[:1]))", "", "refused no: a"},
		{"refuse('no', 'é' * 100000)", "", "refused no: " + strings.Repeat("é", 510) + "…"},
		{"ctx.put('strict', 'e', {})", "", "refused invalid_entity_state: /title is required"},
		{"ctx.delete('things', 'none')", "", "refused entity_not_found…"},

		{"pass\nrefuse('not sane')", "", failed + "3: refuse: a code is…"},
		{"pass\nintent['x']", "", failed + `3: key "x" not in dict`},
		{"def f():\n  return 1 // 0\nf()", "", failed + "3: floored division by zero"},
		{"ctx.state('c')", "", failed + `2: ctx.state: "c" is not among the command's capabilities`},
		{"ctx.game.spend({})", "", failed + "2: there is no ctx.game, because the app has no game"},
		{"ctx.random(0)", "", failed + "2: ctx.random: n must be positive"},
		{"ctx.put('none', 'e', {})", "", failed + `2: the app has no collection "none"`},
		{"ctx.put('things', 'e', [])", "", failed + "2: put: the fields must be a dict, not list"},
		{"ctx.put('things', 'e', {'': 1})", "", failed + "2: put: a field's name is empty"},
		{"ctx.put('things', 'e', {'a': len})", "", failed + `2: put: field "a" holds a builtin_function_or_method, which is not JSON`},
		{"ctx.put('things', 'e', {str(i): i for i in range(1025)})", "", failed + "2: put: the record has 1025 fields…"},
		{"ctx.put('things', 'e', {k: 'x' * 600000 for k in 'ab'.elems()})", "", failed + "2: put: the record has more than…"},
		{"SHARED['n'] = 1", "", failed + "2: this dict is read-only"},
		{"SHARED['list'].append(1)", "", failed + "2: append: cannot append to frozen list"},
		{"return float('nan')", "", failed + "1: the result of run holds nan, which is not JSON"},
		{"return ctx", "", failed + "1: the result of run holds a ctx…"},
		{"return {1: 2}", "", failed + "1: the result of run has a key of type int…"},
		{"return 'x' * 2000000", "", failed + "1: the result of run has more than…"},
		{"return (1 << 500) + 1", "", failed + "1: the result of run has a number of more than 128 characters"},
		{"s = ctx.state('a')\ns['self'] = s", "", failed + `1: capability "a" is nested more than 64 deep, or contains itself`},
		{"return [[[intent]]]", `{"a":` + strings.Repeat("[", 62) + strings.Repeat("]", 62) + "}", failed + "1: the result of run is nested more than 64 deep"},
	} {
		t.Run("", func(t *testing.T) {
			s := newSpace(t, scripted(t, test.body))
			got := s.call("run", test.intent)
			if wantText(t, got, test.want); !strings.HasPrefix(got, "ok") && engine.GetSpace(s.state).Commit != 0 {
				t.Errorf("%s made a commit", test.body)
			}
		})
	}
}

func TestLargeHonestScripts(t *testing.T) {
	s := newSpace(t, scripted(t, `
state = ctx.state('a')
if intent.get('fill'):
    for i in range(10000):
        state['key%d' % i] = 'x' * 80
state['n'] = state.get('n', 0) + 1
ctx.put('things', 'e', {'text': intent.get('text')})
return len(state)`))
	wantText(t, s.call("run", `{"fill":true}`), "ok 10001…")
	wantText(t, s.call("run", `{"text":"`+strings.Repeat("x", 500_000)+`"}`), "ok 10001…")
	s = newSpace(t, scripted(t, "n = 0\nfor i in range(50000):\n  n += i % 7\nreturn n"))
	wantText(t, s.call("run", ""), "ok 149997…")
}

func TestAllow(t *testing.T) {
	s := newSpace(t, compile(t, map[string]string{
		"app.yaml":   `commands: {c: {run: './lib/s.star:run', allow: '"server" in auth.roles', idempotent: false}}`,
		"lib/s.star": function("run", `return "server" in ctx.auth.roles`),
	}))
	call := engine.Request{Call: &engine.Call{Command: "c"}}
	wantText(t, outcome(s.run(call)), "forbidden…")
	for _, s.caller = range []engine.Caller{{Roles: []string{"server"}}, {Admin: true}} {
		wantText(t, outcome(s.run(call)), "ok true")
	}
}

func TestPrint(t *testing.T) {
	silent := scripted(t, "print('a', {'b': 1}, sep='|')")
	var lines []string
	newSpace(t, silent.WithPrint(func(line string) { lines = append(lines, line) })).call("run", "")
	newSpace(t, silent).call("run", "")
	if want := []string{`a|{"b": 1}`}; !slices.Equal(lines, want) {
		t.Errorf("printed %q", lines)
	}
}

func TestScriptsAndTheGame(t *testing.T) {
	withGame := func(body string) *space {
		files := sampleFiles(t, "game")
		files["app.yaml"] += "commands:\n  run: {run: 's.star:run', capabilities: [characters, economy, inventory, mail, own]}\n"
		files["s.star"] = function("run", body)
		return newSpace(t, compile(t, files))
	}
	for body, want := range map[string]string{
		"e = ctx.state('economy')\nctx.game.spend({'gold': 10})\nreturn e['balances'][1]": `ok {"amount":990,"currency":"gold"}…`,
		"return ctx.game.grant({'items': {'iron': 7}})['mailed']['items']":                `ok {"iron":2}…`,
		"ctx.game.spend({'gold': 5000})":                                                  "refused insufficient_funds…",
		"ctx.game.spend({'gold': -1})":                                                    "script_failed: s.star:2: spend: …",
		"ctx.state('economy')['balances'] = []":                                           "script_failed: s.star:2: this dict is read-only",
		"ctx.state('economy')['balances'][0]['amount'] = 9":                               "script_failed: s.star:2: this dict is read-only",
		"ctx.state('stamina')":                                                            "script_failed: s.star:2: ctx.state: …",
		"while True: ctx.game.grant({'currencies': {'gold': 1}})":                         "script_failed: s.star:2: …",
	} {
		wantText(t, withGame(body).call("run", ""), want)
	}

	// Each app copes with what the other left under the same name.
	s := withGame("pass")
	game := s.env.Rules
	wantText(t, s.call("shop/purchase", `{"offer":"potion_pack"}`), "ok …")
	s.env.Rules = compile(t, map[string]string{
		"app.yaml": "commands: {run: {run: 's.star:run', capabilities: [economy]}}",
		"s.star":   function("run", "ctx.state('economy')['balances'].append('junk')"),
	})
	wantText(t, s.call("run", ""), `ok {} economy@2{"balances":[{"amount":300,"currency":"gems"},{"amount":900,"currency":"gold"},"junk"]}`)
	s.env.Rules = game
	wantText(t, s.call("run", ""), "ok …")
}

func TestOneAppServesManyShards(t *testing.T) {
	shared := scripted(t, "ctx.state('a')['n'] = [k for k in SHARED] + SHARED['list'] + [ctx.random(1000000)]")
	outcomes := make([][]string, 4)
	var running sync.WaitGroup
	for i := range outcomes {
		s := newSpace(t, shared)
		running.Go(func() {
			for range 200 {
				outcomes[i] = append(outcomes[i], s.call("run", ""), s.put("things", "e", "{}"))
			}
		})
	}
	running.Wait()
	for _, other := range outcomes {
		if wantText(t, other[0], `ok {} a@1{"n":["list",1,…`); !slices.Equal(other, outcomes[0]) {
			t.Error("replicas differ")
		}
	}
}

func BenchmarkSampleCommand(b *testing.B) {
	s := newSpace(b, compile(b, sampleFiles(b, "team")))
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		intent := fmt.Appendf(nil, `{"seat":"%d"}`, i)
		if reply := s.run(engine.Request{Call: &engine.Call{Command: "seats/reserve", Intent: intent, Key: string(intent)}}); reply.Envelope.Result.Refused() {
			b.Fatal(outcome(reply))
		}
		if i%64 == 63 {
			if err := s.batch.Settle(store.Position{}); err != nil {
				b.Fatal(err)
			}
		}
	}
}
