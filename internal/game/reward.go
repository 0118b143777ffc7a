package game

import (
	"slices"

	"github.com/synodsync/synod/internal/engine"
)

type reward struct {
	requires tally
	grant    bundle
}

// members has the progression under the names that its snapshot and the catalog use.
func (p *progression) members() tally {
	return tally{{"levels_gained", p.LevelsGained}, {"stars", p.Stars}, {"total_xp", p.TotalXP}}
}

type claimRewardIntent struct {
	Reward id `json:"reward"`
}

func (t *turn) claimReward(intent *claimRewardIntent) (text, error) {
	name := string(intent.Reward)
	reward := t.catalog.rewards[name]
	if reward == nil {
		return nil, engine.Refuse(codeUnknownReward, "the catalog has no reward %s", name)
	}
	r := edit[rewards](t)
	i, claimed := slices.BinarySearch(r.Claimed, name)
	if claimed {
		return nil, engine.Refuse(codeAlreadyClaimed, "%s has been claimed already", name)
	}
	reached := view[progression](t).members()
	if need, short := reached.shortOf(reward.requires); short {
		return nil, engine.Refuse(codeNotEarned, "%s takes %d %s, and the player has %d", name, need.Amount, need.Name, reached.of(need.Name))
	}
	r.Claimed = slices.Insert(r.Claimed, i, name)
	o, err := t.grant(reward.grant)
	return object().outcome(o).raw("}"), err
}
