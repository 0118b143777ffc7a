package game

import (
	"slices"

	"github.com/synodsync/synod/internal/engine"
)

const maxDraws = 100

type banner struct {
	cost tally
	// pity is the draw that is rare at the latest, or 0 for none.
	pity      int64
	all, rare pool
	// most is at least as much of each currency and item as any one draw gives.
	most bundle
}

type prize struct {
	grant bundle
	rare  bool
}

// pool draws prizes by weight.
type pool struct {
	prizes []*prize
	// ends has, for each prize, the sum of the weights up to and including its own.
	ends []int64
}

func (p *pool) weight() int64 {
	if len(p.ends) == 0 {
		return 0
	}
	return p.ends[len(p.ends)-1]
}

func (p *pool) add(prize *prize, weight int64) {
	p.prizes, p.ends = append(p.prizes, prize), append(p.ends, sum(p.weight(), weight))
}

func (p *pool) draw(tx *engine.Tx) *prize {
	i, _ := slices.BinarySearch(p.ends, tx.Random(p.weight())+1)
	return p.prizes[i]
}

// draw makes one draw, and keeps the count of those since the last rare one.
func (b *banner) draw(tx *engine.Tx, sinceRare *int64) *prize {
	*sinceRare++
	from := &b.all
	if b.pity > 0 && *sinceRare >= b.pity {
		from = &b.rare
	}
	prize := from.draw(tx)
	if prize.rare {
		*sinceRare = 0
	}
	return prize
}

type pullIntent struct {
	Banner       id              `json:"banner"`
	Count        quantity        `json:"count,omitzero"`
	ExpectedCost amounts[amount] `json:"expected_cost,omitzero"`
}

func (t *turn) pull(intent *pullIntent) (text, error) {
	name, count := string(intent.Banner), intent.Count.orOne()
	if count > maxDraws {
		return nil, malformed("/count in the intent must be at most %d", maxDraws)
	}
	if err := t.checkMailbox(); err != nil {
		return nil, err
	}
	banner := t.catalog.banners[name]
	if banner == nil {
		return nil, engine.Refuse(codeUnknownBanner, "the catalog has no banner %s", name)
	}
	cost := banner.cost.times(count)
	if err := t.pay(cost, intent.ExpectedCost); err != nil {
		return nil, err
	}
	// A refusal after the draws would let a player throw away those of one kind.
	if err := t.checkRoom(banner.most.times(count)); err != nil {
		return nil, err
	}

	var won bundle
	sinceRare := edit[pity](t).Banners.at(name)
	result := object().key("draws").raw("[")
	for range count {
		prize := banner.draw(t.tx, sinceRare)
		won.addAll(prize.grant, 1)
		result = result.next().raw("{").key("grant").bundle(prize.grant).key("rare").bool(prize.rare).raw("}")
	}
	o, err := t.grant(won)
	return result.raw("]").receipt(cost, o).raw("}"), err
}
