package game_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

var firstSeed = flag.Uint64("seed", 1, "the first seed of TestRandomPlay")

// TestRandomPlay checks every step of random play against an auditor that sees
// only what a client would. It then plays the same seed again, as a replica.
func TestRandomPlay(t *testing.T) {
	const seeds, steps = 6, 500
	succeeded := map[string]bool{}
	for seed := *firstSeed; seed < *firstSeed+seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			defer func() {
				if t.Failed() {
					t.Logf("to replay: go test ./internal/game -run 'TestRandomPlay/^%d$' -seed %[1]d", seed)
				}
			}()
			leader, replica := newMonkey(t, seed), newMonkey(t, seed)
			audit := newAuditor(leader)
			for range steps {
				command, intent, a := leader.step()
				if _, _, b := replica.step(); !cmp.Equal(a.Reply, b.Reply) {
					t.Fatalf("%s %s differs between replicas: %s", command, intent, cmp.Diff(a.Reply, b.Reply))
				}
				audit.check(command, intent, a)
				succeeded[command] = succeeded[command] || a.code == ""
			}
		})
	}
	for command, ever := range succeeded {
		if !ever && *firstSeed == 1 {
			t.Errorf("%s never succeeded", command)
		}
	}
}

// monkey plays at random, moves the clock both ways and changes the catalog.
type monkey struct {
	*world
	random *rand.Rand
	sample string
	runs   []string
	// These are the catalog's.
	pity, ironStack int64
	period          time.Duration
}

func newMonkey(t *testing.T, seed uint64) *monkey {
	m := &monkey{world: newWorld(t, ""), random: rand.New(rand.NewPCG(seed, 0)), sample: sampleCatalog(t), runs: []string{"none"}}
	m.seed = seed
	m.changeCatalog()
	return m
}

func pick[T any](m *monkey, choices ...T) T { return choices[m.random.IntN(len(choices))] }

func (m *monkey) changeCatalog() {
	m.pity, m.ironStack, m.period = pick[int64](m, 1, 4, 10), pick[int64](m, 2, 5, 500), pick(m, time.Minute, 5*time.Minute)
	m.deploy(strings.NewReplacer(
		"pity: 10", fmt.Sprint("pity: ", m.pity),
		"stack: 5", fmt.Sprint("stack: ", m.ironStack),
		"regain_seconds: 300", fmt.Sprint("regain_seconds: ", m.period.Seconds()),
		"max: 100", pick(m, "max: 45", "max: 100", "max: 150"),
		"capacity: 100", pick(m, "capacity: 5", "capacity: 100"),
		"stamina: 10", pick(m, "stamina: 10", "stamina: 25"),
		"[gems, gold]", pick(m, "[gems, gold]", "[gems, gold, shells]"),
		"{gold: 200}", pick(m, "{gold: 200}", "{gold: 7}"),
		"potion", pick(m, "potion", "potion", "elixir"),
		"cyra", pick(m, "cyra", "dara"),
	).Replace(m.sample))
}

func (m *monkey) step() (command, intent string, a answer) {
	switch m.random.IntN(40) {
	case 0:
		m.changeCatalog()
	case 1:
		m.now = m.now.Add(pick(m, -30*time.Hour, -time.Hour, time.Hour, 25*time.Hour, 50*time.Hour))
	default:
		m.now = m.now.Add(time.Duration(m.random.IntN(40_000)-5000) * time.Millisecond)
	}
	if m.random.IntN(8) == 0 {
		m.sync()
		return "sync", "{}", a
	}
	command, intent = m.choose()
	a = m.call(command, intent)
	if command == "mission/admit" && a.code == "" {
		m.runs = append(m.runs, parse[result](m.t, a.Envelope.Output).Run)
	}
	return command, intent, a
}

func (m *monkey) choose() (command, intent string) {
	n := pick(m, 1, 1, 2, 3, 12)
	run := m.runs[max(len(m.runs)-pick(m, 1, 1, 1, 2), 0)]
	mail := "none"
	if messages := m.player("mail").Messages; len(messages) > 0 {
		mail = pick(m, messages...).ID
	}
	grant := fmt.Sprintf(`{"currencies":{"gold":%d,"gems":%d},"items":{%q:%d},"characters":[%s]}`,
		100*n, 40*n, pick(m, "iron", "exp_small", "exp_large"), n, pick(m, "", `"bram"`, `"aria","aria"`))
	activate := [2]string{"mission/activate", fmt.Sprintf(`{"run":%q}`, run)}
	complete := [2]string{"mission/complete", fmt.Sprintf(`{"run":%q,"outcome":%q,"metrics":{"score":%d,"damage":0}}`, run, pick(m, "win", "win", "loss"), 100*n)}
	admit := [2]string{"mission/admit", fmt.Sprintf(`{"mission":%q}`, pick(m, "forest", "forest", "cave"))}
	call := pick(m, admit, admit, activate, activate, complete, complete,
		[2]string{"mission/cancel", fmt.Sprintf(`{"run":%q}`, run)},
		[2]string{"shop/purchase", fmt.Sprintf(`{"offer":%q,"quantity":%d}`, pick(m, "potion_pack", "iron_pack", "founders_pack"), n)},
		[2]string{"summon/pull", fmt.Sprintf(`{"banner":"standard","count":%d}`, n)},
		[2]string{"player/level_up", fmt.Sprintf(`{"character":%q,"items":{%q:%d}}`, pick(m, "aria", "bram", "cyra"), pick(m, "exp_small", "exp_large"), n)},
		[2]string{"mail/claim", fmt.Sprintf(`{"id":%q}`, mail)},
		[2]string{"mail/send", `{"subject":"Gift","grant":` + grant + "}"},
		[2]string{"player/grant", `{"grant":` + grant + "}"},
		[2]string{"stamina/refill", "{}"},
		[2]string{"rewards/claim", `{"reward":"three_stars"}`},
		[2]string{"engagement/check_in", "{}"},
		[2]string{"engagement/track", `{"event":"opened_shop"}`},
	)
	return call[0], call[1]
}
