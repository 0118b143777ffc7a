package game_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const drawsCatalog = `
items: {a: {}, b: {}, c: {}, d: {}}
banners:
  plain:
    pool: &pool
      - {weight: 70, grant: {items: {a: 1}}}
      - {weight: 26, grant: {items: {b: 1}}}
      - {weight: 3, rare: true, grant: {items: {c: 1}}}
      - {weight: 1, rare: true, grant: {items: {d: 1}}}
  always_rare: {pity: 1, pool: *pool}
  pity: {pity: 10, pool: *pool}
missions:
  walk:
    drops:
      - {percent: 100, grant: {items: {a: 1}}}
      - {percent: 25, grant: {items: {b: 1}}}
      - {percent: 2.5, grant: {items: {c: 1}}}
      - {percent: 0, grant: {items: {d: 1}}}
`

// checkShares allows each count four standard deviations of a binomial, which
// fair draws pass with all but one seed in 15,000.
func checkShares(t *testing.T, w *world, trials float64, want map[string]float64) {
	t.Helper()
	got := map[string]float64{}
	for _, held := range w.player("inventory").Items {
		got[held.Item] = float64(held.Count)
	}
	for item, p := range want {
		if mean, bound := trials*p, 4*math.Sqrt(trials*p*(1-p)); math.Abs(got[item]-mean) > bound {
			t.Errorf("%s came %.0f times, want %.0f ± %.0f", item, got[item], mean, bound)
		}
	}
}

func TestDrawsFitTheWeights(t *testing.T) {
	// With pity, a rare draw ends a cycle whose length is geometric, cut off at 10.
	rare := 0.04 / (1 - math.Pow(0.96, 10))
	for banner, want := range map[string]map[string]float64{
		"plain":       {"a": 0.70, "b": 0.26, "c": 0.03, "d": 0.01},
		"always_rare": {"a": 0, "b": 0, "c": 0.75, "d": 0.25},
		"pity":        {"a": (1 - rare) * 70 / 96, "b": (1 - rare) * 26 / 96, "c": rare * 0.75, "d": rare * 0.25},
	} {
		t.Run(banner, func(t *testing.T) {
			w := newWorld(t, drawsCatalog)
			for range 1000 {
				w.must("summon/pull", `{"banner":"`+banner+`","count":100}`)
			}
			checkShares(t, w, 100_000, want)
		})
	}
}

func TestDropsFitTheirPercents(t *testing.T) {
	const runs = 2000
	w := newWorld(t, drawsCatalog)
	for range runs {
		run := w.must("mission/admit", `{"mission":"walk"}`).Run
		w.must("mission/activate", `{"run":"`+run+`"}`)
		w.must("mission/complete", `{"run":"`+run+`","outcome":"win"}`)
	}
	checkShares(t, w, runs, map[string]float64{"a": 1, "b": 0.25, "c": 0.025, "d": 0})
}

func TestOnlyTheSeedDecidesADraw(t *testing.T) {
	w := newWorld(t, drawsCatalog)
	pull := func(seed uint64, key, extra string) result {
		w.space, w.seed, w.requests = w.space+"+", seed, 0
		return parse[result](t, w.callWithKey(key, "summon/pull", `{"banner":"pity","count":100`+extra+"}").Envelope.Output)
	}
	want := pull(1, "key", "")
	for i := range 20 {
		if diff := cmp.Diff(want, pull(1, fmt.Sprint("key-", i), strings.Repeat(`,"expected_cost":{}`, i%2))); diff != "" {
			t.Fatal(diff)
		}
	}
	if cmp.Equal(want, pull(2, "key", "")) {
		t.Error("another seed gave the same draws")
	}
}

func TestNoRefusalDependsOnADraw(t *testing.T) {
	w := newWorld(t, `
currencies: [gold]
items: {gem: {stack: 1}}
characters: [aria]
duplicate: {currencies: {gold: 2}}
starter: {currencies: {gold: 9007199254740990}, characters: [aria]}
banners:
  money: {pool: [{weight: 1, grant: {}}, {weight: 1, grant: {currencies: {gold: 2}}}]}
  twins: {pool: [{weight: 1, grant: {}}, {weight: 1, grant: {characters: [aria]}}]}
  heaps: {pool: [{weight: 1, grant: {}}, {weight: 1, grant: {items: {gem: 9007199254740991}}}]}
missions:
  twins: {drops: [{percent: 50, grant: {characters: [aria]}}]}
`)
	for range 30 {
		run := w.must("mission/admit", `{"mission":"twins"}`).Run
		w.must("mission/activate", `{"run":"`+run+`"}`)
		for i, a := range []answer{
			w.call("summon/pull", `{"banner":"money"}`),
			w.call("summon/pull", `{"banner":"twins"}`),
			w.call("summon/pull", `{"banner":"heaps","count":2}`),
			w.call("mission/complete", `{"run":"`+run+`","outcome":"win"}`),
		} {
			if a.code != "amount_too_large" {
				t.Fatalf("call %d gave %q", i, a.code)
			}
		}
		w.must("mission/cancel", `{"run":"`+run+`"}`)
	}
}
