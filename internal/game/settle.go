package game

import (
	"slices"
	"strings"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/jsonvalue"
)

type completeIntent struct {
	Run     id                `json:"run"`
	Outcome string            `json:"outcome"`
	Metrics map[string]metric `json:"metrics,omitzero"`
}

func (t *turn) complete(intent *completeIntent) (text, error) {
	if intent.Outcome != "win" && intent.Outcome != "loss" {
		return nil, malformed(`/outcome in the intent must be "win" or "loss"`)
	}
	r, err := t.liveRun(intent.Run, "active")
	if err != nil {
		return nil, err
	}
	edit[missions](t).Run = nil
	var o outcome
	var stars int64
	if intent.Outcome == "win" {
		stars = r.Terms.score(intent.Metrics)
		o, err = t.win(r, stars)
	}
	return object().outcome(o).key("stars").int(stars).raw("}"), err
}

func (t *turn) win(r *run, stars int64) (outcome, error) {
	if t.tx.Now()-r.ActivatedAt < r.Terms.MinMillis {
		return outcome{}, engine.Refuse(codeRunTooShort, "a win of %s takes at least %d seconds", r.Mission, r.Terms.MinMillis/secondMillis)
	}
	var earned bundle
	earned.addAll(r.Terms.Rewards, 1)
	m := edit[missions](t)
	if !m.hasCleared(r.Mission) {
		earned.addAll(r.Terms.FirstClear, 1)
	}
	// There must be room for any drops at all, so that no refusal depends on the roll.
	luckiest := t.catalog.withDuplicates(earned, sum(earned.Characters.total(), r.Terms.AllDrops.Characters.total()))
	luckiest.addAll(r.Terms.AllDrops, 1)
	if err := t.checkRoom(luckiest); err != nil {
		return outcome{}, err
	}
	if gained := m.clear(r.Mission, stars); gained > 0 {
		edit[progression](t).Stars += gained
	}
	earned.addAll(r.Drops, 1)
	return t.grant(earned)
}

// score counts the tests that the metrics pass. A metric left out passes none.
func (t *terms) score(metrics map[string]metric) (stars int64) {
	for _, test := range t.Stars {
		value, reported := metrics[test.Metric]
		if reported &&
			(test.AtLeast == "" || jsonvalue.Number(value).Compare(jsonvalue.ParseNumber(test.AtLeast)) >= 0) &&
			(test.AtMost == "" || jsonvalue.Number(value).Compare(jsonvalue.ParseNumber(test.AtMost)) <= 0) {
			stars++
		}
	}
	return stars
}

func (m *missions) find(mission string) (int, bool) {
	return slices.BinarySearchFunc(m.Cleared, mission, func(c clearance, name string) int { return strings.Compare(c.Mission, name) })
}

func (m *missions) hasCleared(mission string) bool {
	_, cleared := m.find(mission)
	return cleared
}

// clear counts a win, and returns by how many stars it beats the best before it.
func (m *missions) clear(mission string, stars int64) (gained int64) {
	i, cleared := m.find(mission)
	if !cleared {
		m.Cleared = slices.Insert(m.Cleared, i, clearance{Mission: mission})
	}
	best := &m.Cleared[i]
	gained = max(stars-best.Stars, 0)
	best.Stars += gained
	best.Clears++
	return gained
}
