package game_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/game"
	"github.com/synodsync/synod/protocol"
)

func TestPolicies(t *testing.T) {
	want := []string{
		"engagement/check_in: characters economy engagement inventory mail",
		"engagement/track, each time: engagement",
		"mail/claim: characters economy inventory mail",
		"mail/send, server: mail",
		"mission/activate: missions",
		"mission/admit: missions stamina",
		"mission/cancel: missions stamina",
		"mission/complete: characters economy inventory mail missions progression",
		"player/grant, server: characters economy inventory mail",
		"player/level_up: characters economy inventory progression",
		"rewards/claim: characters economy inventory mail rewards",
		"shop/purchase: characters economy inventory mail rewards",
		"stamina/refill: economy stamina",
		"summon/pull: characters economy inventory mail pity",
	}
	var got []string
	for _, c := range newWorld(t, "").rules.game.Commands() {
		if !c.Idempotent {
			c.Name += ", each time"
		}
		if c.Allowed != nil {
			c.Name += ", server"
		}
		got = append(got, c.Name+": "+strings.Join(c.Capabilities, " "))
	}
	expect.Equal(t, "commands", got, want)
}

func TestCatalogAsJSON(t *testing.T) {
	for text, want := range map[string]string{
		"": "{}",
		"currencies: [gold]\nshop: {gift: {grant: {currencies: {gold: 9007199254740991}}}}": `{"currencies":["gold"],"shop":{"gift":{"grant":{"currencies":{"gold":9007199254740991}}}}}`,
	} {
		if got := newWorld(t, text).rules.game.Catalog(); string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestSectionsMayComeLater(t *testing.T) {
	w := newWorld(t, "missions: {walk: {}}")
	w.must("engagement/check_in", "{}")
	run := w.must("mission/admit", `{"mission":"walk"}`).Run
	w.must("mission/activate", `{"run":"`+run+`"}`)
	w.must("mission/complete", `{"run":"`+run+`","outcome":"win"}`)

	w.deploy(sampleCatalog(t))
	w.sync()
	if p := w.player(); p.Current != 100 || len(p.Balances) != 2 {
		t.Errorf("the player has %d stamina and the balances %v", p.Current, p.Balances)
	}
}

func TestRefreshIsFreeWhenNothingIsDue(t *testing.T) {
	w := newWorld(t, sampleCatalog(t))
	w.must("shop/purchase", `{"offer":"iron_pack","quantity":2}`)
	w.must("mission/admit", `{"mission":"forest"}`)
	w.deploy(replaced(t, w.catalog, "[gems, gold]", "[gold, gems]"))
	for _, name := range w.rules.game.Capabilities() {
		stored := w.stored(name).Document
		var got engine.Document
		allocations := testing.AllocsPerRun(10, func() { got = w.rules.game.Refresh(name, stored, w.now.Add(time.Minute).UnixMilli()) })
		if allocations > 0 || &got.Snapshot[0] != &stored.Snapshot[0] || &got.Private[0] != &stored.Private[0] {
			t.Errorf("%s was copied, with %v allocations", name, allocations)
		}
	}
}

// Rows outlive the code that wrote them, so their bytes are pinned.
func TestStoredFormat(t *testing.T) {
	w := newWorld(t, replaced(t, sampleCatalog(t), "pity: 10", "pity: 1"))
	w.must("shop/purchase", `{"offer":"iron_pack","quantity":2}`)
	w.must("summon/pull", `{"banner":"standard"}`)
	w.must("engagement/check_in", "{}")
	w.must("player/level_up", `{"character":"aria","items":{"exp_small":2}}`)
	run := w.must("mission/admit", `{"mission":"forest"}`).Run
	w.must("mission/activate", `{"run":"`+run+`"}`)
	w.must("mission/complete", `{"run":"`+run+`","outcome":"win","metrics":{"score":100}}`)
	w.must("mission/admit", `{"mission":"forest"}`)

	var got strings.Builder
	for _, name := range w.rules.game.Capabilities() {
		fmt.Fprintf(&got, "%s %x\n", name, w.stored(name).Document.Private)
	}
	golden(t, "testdata/format1.txt", got.String())
}

func TestForeignDocuments(t *testing.T) {
	w := newWorld(t, sampleCatalog(t))
	store := func(name string, document engine.Document) {
		w.space += "+"
		w.batch.Space(w.space).Put(engine.Key{Table: engine.TableCapability, Names: [3]string{name}}, &engine.Capability{Revision: 1, Document: document})
	}
	for name, call := range map[string][2]string{
		"economy":    {"shop/purchase", `{"offer":"iron_pack"}`},
		"characters": {"shop/purchase", `{"offer":"founders_pack"}`},
		"mail":       {"mail/claim", `{"id":"1"}`},
		"stamina":    {"mission/admit", `{"mission":"forest"}`},
		"missions":   {"mission/cancel", `{"run":"1"}`},
	} {
		own := w.rules.Refresh(name, engine.Document{}, 0)
		for kind, document := range map[string]engine.Document{
			"a script's":          {Snapshot: []byte(`{"coins":5}`)},
			"changed by a script": {Snapshot: []byte(`{"coins":5}`), Private: own.Private},
			"of a newer format":   {Snapshot: own.Snapshot, Private: append([]byte{2}, own.Private[1:]...)},
			"cut short":           {Snapshot: own.Snapshot, Private: own.Private[:len(own.Private)-1]},
		} {
			store(name, document)
			w.sync()
			a := w.call(call[0], call[1])
			if a.Problem == nil || a.code != "foreign_capability" || !strings.Contains(a.message, name) {
				t.Errorf("%s, %s: got %s: %s", name, kind, a.code, a.message)
			}
			if diff := cmp.Diff(document.Snapshot, w.stored(name).Document.Snapshot); diff != "" {
				t.Errorf("%s, %s: %s", name, kind, diff)
			}
		}
	}

	// What a script left empty holds nothing to lose.
	store("economy", engine.Document{Snapshot: []byte("{}")})
	w.must("shop/purchase", `{"offer":"iron_pack"}`)
}

func TestScriptLoopsAreStopped(t *testing.T) {
	w := newWorld(t, sampleCatalog(t))
	for name, step := range map[string]func(*game.Play) error{
		"spend": func(p *game.Play) error { return p.Spend([]byte("{}")) },
		"grant": func(p *game.Play) error {
			_, err := p.Grant([]byte(`{"items":{"iron":9}}`))
			return err
		},
	} {
		w.script([]string{"inventory", "mail"}, func(_ *engine.Tx, play *game.Play) (_ []byte, err error) {
			for i := 0; i < 50_000 && err == nil; i++ {
				err = step(play)
			}
			if !errors.Is(err, engine.ErrOverBudget) {
				t.Errorf("%s ended with %v", name, err)
			}
			return nil, err
		})
	}
}

func TestIntentLimits(t *testing.T) {
	w := newWorld(t, sampleCatalog(t))
	for size, want := range map[int]protocol.Code{1024: "", 1025: protocol.CodeInvalidRequest, 64 << 10: protocol.CodeTooLarge} {
		if a := w.call("mail/send", `{"grant":{},"subject":"`+strings.Repeat("x", size)+`"}`); a.code != want {
			t.Errorf("a subject of %d bytes gave %q, want %q", size, a.code, want)
		}
	}
}

func TestOverflowOutlastsTheSizeOfTheMailbox(t *testing.T) {
	w := newWorld(t, replaced(t, sampleCatalog(t), "capacity: 100", "capacity: 1000000"))
	letter := `{"subject":"Crowd","grant":{"characters":[` + strings.Repeat(`"aria",`, 8000) + `"aria"]}}`
	a := w.call("mail/send", letter)
	for a.code == "" {
		a = w.call("mail/send", letter)
	}
	if a.code != protocol.CodeTooLarge {
		t.Fatalf("a crowded mailbox answers a letter with %s", a.code)
	}
	if a := w.call("shop/purchase", `{"offer":"potion_pack"}`); a.code != "mailbox_full" {
		t.Fatalf("a crowded mailbox answers a purchase with %q", a.code)
	}

	letters := len(w.player("mail").Messages)
	w.now = w.now.Add(time.Second)
	for range 10 {
		w.must("player/grant", `{"grant":{"items":{"iron":10}}}`)
	}
	overflow := w.player("mail").Messages[letters:]
	if len(overflow) != 1 || overflow[0].Grant.Items["iron"] != 95 {
		t.Errorf("the items went to %v", overflow)
	}
}

func TestMailIsSortedWithinOneMillisecond(t *testing.T) {
	w := newWorld(t, "")
	var sent, listed []string
	for range 20 {
		sent = append(sent, w.must("mail/send", `{"subject":"Hello","grant":{}}`).ID)
	}
	for _, message := range w.player("mail").Messages {
		listed = append(listed, message.ID)
	}
	expect.Equal(t, "messages", listed, slices.Sorted(slices.Values(sent)))
}
