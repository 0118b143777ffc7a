package game_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/synodsync/synod/internal/game"
)

// Each case makes one change to the sample catalog.
func TestLoadRefuses(t *testing.T) {
	many := func(n int, format string) string {
		var list strings.Builder
		for i := range n {
			fmt.Fprintf(&list, format, i)
		}
		return list.String()
	}
	for _, test := range []struct{ old, new, want string }{
		{"events:", "event:", `63: unknown key "event" in the file`},
		{"limit: 1", "limits: 1", `24: unknown key "limits" in shop.founders_pack; the keys are cost, grant, limit`},
		{"iron_pack:", "potion_pack:", `23: the key "potion_pack" is repeated`},
		{"[gems, gold]", "[gems, gold, gems]", `1: the currency "gems" is listed twice`},
		{"[gems, gold]", `[gems, gold, ""]`, "1: the name of this currency has 0 bytes"},
		{"iron_pack:", strings.Repeat("x", 65) + ":", "23: the name of this offer has 65 bytes"},
		{"iron_pack:", `'a"b':`, `23: the name "a\"b" may not`},
		{"events: [", "events: [" + many(5000, "e%d, "), "63: this event is past the limit of 5000"},
		{"stack: 5", "stack: 0", "6: stack must be from 1 to 9007199254740991, not 0"},
		{"xp: 100}", "xp: -1}", "3: xp must be from 0"},
		{"duplicate: {items: {exp_large: 1}}", "duplicate: {characters: [aria]}", "8: duplicate may not grant a character"},
		{"{gold: 150}", "{silver: 150}", `11: there is no currency "silver"`},
		{"{gold: 150}", "{gold: -1}", "11: the amount of gold must be from 0"},
		{"{gold: 150}", "{gold: 9007199254740992}", "11: the amount of gold must be from 0"},
		{"{gold: 150}", "{gold: 1.5}", "11: levels[1].cost.gold must be a whole number, not 1.5"},
		{"max: 100", "max: 0", "14: max must be from 1"},
		{"regain_seconds: 300", "regain_seconds: 0", "14: regain_seconds must be from 1"},
		{"regain_seconds: 300, ", "", `14: stamina needs the key "regain_seconds"`},
		{"stamina: {max", "# stamina: {max", "36: the mission takes stamina, and the catalog has no stamina section"},
		{"capacity: 100", "capacity: 0", "15: capacity must be from 1"},
		{"{exp_small: 5}", "{iron: 6}", "18: starter has 6 iron, and a stack holds 5"},
		{"characters: [aria]", "characters: [aria, aria]", `19: the character "aria" is listed twice`},
		{"{potion: 3}", "{elixir: 3}", `22: there is no item "elixir"`},
		{"[bram]}", "[brom]}", `24: there is no character "brom"`},
		{"limit: 1", "limit: 0", "24: limit must be from 1"},
		{"pity: 10", "pity: 0", "29: pity must be from 1"},
		{"rare: true, ", "", "29: pity needs an entry of the pool with rare: true"},
		{"weight: 97", "weight: 0", "31: weight must be from 1"},
		{"weight: 97", "weight: 9007199254740991", "30: the weights add up to more than"},
		{"banners:\n", "banners:\n  empty: {pool: []}\n", "27: the pool is empty"},
		{"[cyra]}", "[" + strings.Repeat("cyra, ", 33) + "]}", "32: a bundle that a draw can give may name at most 32 things"},
		{"expires_seconds: 3600", "expires_seconds: 0", "37: expires_seconds must be from 1"},
		{"expires_seconds: 3600", "expires_seconds: 60\n    min_seconds: 60", "38: min_seconds must be less than expires_seconds, which is 60"},
		{"expires_seconds: 3600", "min_seconds: 4000", "37: min_seconds must be less than expires_seconds, which is 3600"},
		{"score, at_least: 100}", "score}", "39: a star needs at_least, at_most or both"},
		{"at_least: 100}", "at_least: 100, at_most: 99.9}", "39: at_most is less than at_least"},
		{"at_least: 100}", "at_least: 1e5000}", "39: a number may have at most"},
		{"      - {metric: damage", many(99, "      - {metric: m%d, at_most: 0}\n") + "      - {metric: damage", "38: a mission may have at most 100 stars"},
		{"percent: 25", "percent: 100.5", "46: percent must be from 0 to 100"},
		{"percent: 25", "percent: -1", "46: percent must be from 0 to 100"},
		{"percent: 25", "percent: 0.00001", "46: percent must be from 0 to 100, with at most 4 decimal places"},
		{"{potion: 1}", "{iron: 9007199254740991}", "44: the drops add up to more than"},
		{"after: forest", "after: desert", `48: there is no mission "desert"`},
		{"after: forest", "after: cave", "48: the missions wait for each other: cave after cave"},
		{"  forest:\n", "  forest:\n    after: cave\n", "36: the missions wait for each other: forest after cave after forest"},
		{"{stars: 3}", "{moons: 3}", `57: there is no member of progression "moons"`},
		{"{exp_small: 2}", "{exp_tiny: 2}", `61: there is no item "exp_tiny"`},
	} {
		_, err := game.Load("game/catalog.yaml", replaced(t, sampleCatalog(t), test.old, test.new))
		if err == nil || !strings.HasPrefix(err.Error(), "game/catalog.yaml:"+test.want) {
			t.Errorf("%.60q\ngave %v\nwant %s", test.new, err, test.want)
		}
	}
}
