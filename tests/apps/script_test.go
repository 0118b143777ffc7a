package apps

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

func TestOneSeatGoesToOneOfManyCallers(t *testing.T) {
	c := start(t, 3, sample(t, "team"))
	s := subscribe(t, c, pages(c, 0, ""))
	verdicts := atOnce(30, func(i int) string {
		return outcome(t, user(c, fmt.Sprint("user-", i)), i%3, commanding(space, "seats/reserve", fmt.Sprint(i), `{"seat": "A1"}`))
	})
	expect.Equal(t, "verdicts", tally(verdicts), map[string]int{"ok": 1, "422 seat_taken": 29})
	expect.Equal(t, "tickets", snapshot(t, c.Client, 1, space, "tickets"), `{"revision":1,"sold":1}`)
	page := s.through(t, 1)
	expect.Equal(t, "what a bystander sees", changes(page), []string{"record A1", "projection tickets"})
	expect.Equal(t, "the holder", string(page.Commits[0].Changes[0].Record.Fields["holder"]), fmt.Sprintf(`"user-%d"`, slices.Index(verdicts, "ok")))
	expect.Equal(t, "a plain write", outcome(t, user(c, "ana"), 2, putting("seats/A2", "{}")), "403 forbidden")
}

func TestHostileScriptsHarmNothing(t *testing.T) {
	hostile := map[string]string{
		"loops":     "while True: pass",
		"recurses":  "recurses(ctx, intent)",
		"fails":     "1 // 0",
		"hoards":    `"x" * intent["size"]`,
		"floods":    `[ctx.put("notes", str(i), {"text": "x" * 900000}) for i in range(intent["size"])]`,
		"unfit":     "return [lambda: 1]",
		"trespass":  `ctx.state("other")`,
		"remembers": "calls.append(1)",
	}
	app := files{
		"app.yaml": "collections: {notes: {}}\ncommands:\n  draws: {run: 's.star:draws', capabilities: [score]}\n",
		"s.star":   "calls = []\ndef draws(ctx, intent):\n  ctx.state('score')['n'] = [ctx.random(1000000), ctx.now, len(calls)]\n",
	}
	names := slices.Sorted(maps.Keys(hostile))
	for _, name := range names {
		app["app.yaml"] += fmt.Sprintf("  %s: {run: 's.star:%[1]s', capabilities: [score]}\n", name)
		app["s.star"] += fmt.Sprintf("def %s(ctx, intent):\n  ctx.put('notes', 'undone', {})\n  ctx.state('score')['n'] = 1\n  %s\n", name, hostile[name])
	}
	c := start(t, 3, app)
	for i, name := range names {
		// One key serves for all, since a failure stores nothing.
		_, err := testcluster.Try[any](t.Context(), c.Client, i%3, commanding(space, name, "key", `{"size": 8000000000}`))
		expect.Equal(t, name, verdict(err), "500 script_failed")
		if !strings.HasPrefix(fmt.Sprint(err), "s.star:") {
			t.Errorf("%s: %v names no file and line", name, err)
		}
		must.Call[any](t, c.Client, i%3, commanding("neighbour", "draws", name, "{}"))
	}
	expect.Equal(t, "commits", pull(t, c.Client, 0, "").Through, 0)
	expect.Equal(t, "an honest command", revisions(must.Call[protocol.Envelope](t, c.Client, 0, commanding(space, "draws", "key", "{}"))), []string{"score 1"})
	expect.Must(t, c.Verify(t.Context(), 0))
}
