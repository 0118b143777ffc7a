package game_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/internal/game"
	"github.com/synodsync/synod/protocol"
)

// sampleIntents has an intent for each command, most of which a new player may send.
func sampleIntents() [][2]string {
	return [][2]string{
		{"player/grant", `{"grant":{"currencies":{"gold":5},"items":{"iron":9},"characters":["aria"]},"reference":"r"}`},
		{"shop/purchase", `{"offer":"iron_pack","quantity":2,"expected_cost":{"gold":20}}`},
		{"summon/pull", `{"banner":"standard","count":10}`},
		{"mission/admit", `{"mission":"forest"}`},
		{"mission/activate", `{"run":"RUN"}`},
		{"mission/complete", `{"run":"RUN","outcome":"win","metrics":{"score":1.5e2}}`},
		{"mission/cancel", `{"run":"RUN"}`},
		{"stamina/refill", `{}`},
		{"player/level_up", `{"character":"aria","items":{"exp_small":1}}`},
		{"mail/send", `{"subject":"Hello","grant":{"items":{"potion":1}}}`},
		{"mail/claim", `{"id":"MAIL"}`},
		{"rewards/claim", `{"reward":"three_stars"}`},
		{"engagement/check_in", `{}`},
		{"engagement/track", `{"event":"opened_shop"}`},
	}
}

// try sends an intent, with the player's own ids for RUN and MAIL. Whatever the
// answer is, it must be the game's own, and the snapshots must still parse.
func (w *world) try(command, intent string) {
	p := w.player()
	if p.Run != nil {
		intent = strings.ReplaceAll(intent, "RUN", p.Run.Run)
	}
	if len(p.Messages) > 0 {
		intent = strings.ReplaceAll(intent, "MAIL", p.Messages[0].ID)
	}
	switch a := w.call(command, intent); {
	case a.Problem != nil && a.code != protocol.CodeInvalidRequest && a.code != protocol.CodeTooLarge:
		w.t.Fatalf("%s %s: %v", command, intent, a.Problem)
	case a.code == "":
		parse[result](w.t, a.Envelope.Output)
	}
	for name, amount := range holdings(w.player()) {
		if amount < 0 || amount >= 1<<53 && !strings.HasPrefix(name, "mail ") {
			w.t.Fatalf("%s %s left %d %s", command, intent, amount, name)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(sampleCatalog(f))
	f.Add(drawsCatalog)
	w, located := newWorld(f, ""), regexp.MustCompile(`^catalog\.yaml:[1-9]\d*: `)
	f.Fuzz(func(t *testing.T, text string) {
		g, err := game.Load("catalog.yaml", text)
		if err != nil {
			if !located.MatchString(err.Error()) {
				t.Fatal(err)
			}
			return
		}
		if catalog := jsontext.Value(g.Catalog()); !catalog.IsValid() || catalog.Kind() != '{' {
			t.Fatalf("the catalog is %s", catalog)
		}
		w.t, w.space = t, fmt.Sprint(w.requests)
		w.deploy(text)
		for _, call := range sampleIntents() {
			w.try(call[0], call[1])
		}
	})
}

func FuzzIntent(f *testing.F) {
	calls := sampleIntents()
	for i, call := range calls {
		f.Add(uint8(i), call[1])
	}
	w := newWorld(f, sampleCatalog(f))
	f.Fuzz(func(t *testing.T, command uint8, intent string) {
		w.t, w.space = t, fmt.Sprint(w.requests)
		// The calls before it give the command a run, or mail, to act on.
		i := int(command) % len(calls)
		for _, call := range calls[max(i-2, 0):i] {
			w.try(call[0], call[1])
		}
		w.try(calls[i][0], intent)
	})
}
