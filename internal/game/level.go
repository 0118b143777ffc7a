package game

import "github.com/synodsync/synod/internal/engine"

// level is what it takes to go up one level.
type level struct {
	xp   int64
	cost tally
}

type levelUpIntent struct {
	Character    id                `json:"character"`
	Items        amounts[quantity] `json:"items,omitzero"`
	ExpectedCost amounts[amount]   `json:"expected_cost,omitzero"`
}

func (t *turn) levelUp(intent *levelUpIntent) (text, error) {
	c := edit[roster](t).character(string(intent.Character))
	switch {
	case c == nil:
		return nil, engine.Refuse(codeUnknownCharacter, "the player has no character %s", intent.Character)
	case c.Level > int64(len(t.catalog.levels)):
		return nil, engine.Refuse(codeMaxLevel, "%s is at the highest level", c.Name)
	}
	xp, err := t.spendForXP(intent.Items.tally())
	if err != nil {
		return nil, err
	}
	p := edit[progression](t)
	// A character's XP is part of the total, so it is in range if the total is.
	if p.TotalXP = sum(p.TotalXP, xp); p.TotalXP > maxAmount {
		return nil, tooLarge("the total XP")
	}
	c.XP += xp

	before := c.Level
	spent := t.takeLevels(c)
	p.LevelsGained += c.Level - before
	return object().receipt(spent, outcome{}).key("levels_gained").int(c.Level - before).raw("}"), checkPrice(spent, intent.ExpectedCost)
}

func (t *turn) spendForXP(items tally) (xp int64, err error) {
	for _, c := range items {
		each := t.catalog.items[c.Name].xp
		if each == 0 {
			return 0, engine.Refuse(codeNotAnXPItem, "%.64s gives no XP", c.Name)
		}
		xp = sum(xp, product(each, c.Amount))
	}
	if err := items.checkRange(); err != nil {
		return 0, err
	}
	return xp, t.spendItems(items)
}

// takeLevels takes every level whose XP and cost are both at hand.
func (t *turn) takeLevels(c *character) (spent tally) {
	for _, next := range t.catalog.levels[c.Level-1:] {
		if c.XP < next.xp || t.spend(next.cost) != nil {
			break
		}
		c.XP -= next.xp
		c.Level++
		spent.addAll(next.cost, 1)
	}
	return spent
}
