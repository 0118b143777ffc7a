package game

import "github.com/synodsync/synod/internal/engine"

type offer struct {
	cost  tally
	grant bundle
	// limit is how many a player may ever buy, or 0 for any number.
	limit int64
}

type purchaseIntent struct {
	Offer        id              `json:"offer"`
	Quantity     quantity        `json:"quantity,omitzero"`
	ExpectedCost amounts[amount] `json:"expected_cost,omitzero"`
}

func (t *turn) purchase(intent *purchaseIntent) (text, error) {
	if err := t.checkMailbox(); err != nil {
		return nil, err
	}
	name, n := string(intent.Offer), intent.Quantity.orOne()
	offer := t.catalog.shop[name]
	if offer == nil {
		return nil, engine.Refuse(codeUnknownOffer, "the shop has no offer %s", name)
	}
	switch bought := edit[rewards](t).Purchases.add(name, n); {
	case offer.limit > 0 && bought > offer.limit:
		return nil, engine.Refuse(codeLimitReached, "a player may buy at most %d of %s", offer.limit, name)
	case bought > maxAmount:
		return nil, tooLarge("the number of purchases")
	}
	cost, goods := offer.cost, offer.grant
	if n > 1 {
		cost, goods = cost.times(n), goods.times(n)
	}
	if err := t.pay(cost, intent.ExpectedCost); err != nil {
		return nil, err
	}
	o, err := t.grant(goods)
	return object().receipt(cost, o).raw("}"), err
}
