package game

import (
	"slices"

	"github.com/tinylib/msgp/msgp"

	"github.com/synodsync/synod/internal/engine"
)

// spend is the one place where a balance falls.
func (t *turn) spend(cost tally) error {
	if err := cost.checkRange(); err != nil || len(cost) == 0 {
		return err
	}
	balances := edit[wallet](t).Balances
	if need, short := balances.shortOf(cost); short {
		return engine.Refuse(codeInsufficientFunds, "this costs %d %s, and the player has %d", need.Amount, need.Name, balances.of(need.Name))
	}
	balances.take(cost)
	return nil
}

// pay spends a cost, if it is the one that the player saw.
func (t *turn) pay(cost tally, expected amounts[amount]) error {
	if err := checkPrice(cost, expected); err != nil {
		return err
	}
	return t.spend(cost)
}

func checkPrice(cost tally, expected amounts[amount]) error {
	if err := cost.checkRange(); err != nil {
		return err
	}
	if expected != nil && !slices.Equal(cost, expected.tally()) {
		return engine.Refuse(codePriceChanged, "this costs %s, which is not the expected cost", []byte(text{}.amounts(cost)))
	}
	return nil
}

// spendItems is the one place where the count of an item falls.
func (t *turn) spendItems(items tally) error {
	if len(items) == 0 {
		return nil
	}
	held := edit[inventory](t)
	if need, short := held.Items.shortOf(items); short {
		return engine.Refuse(codeInsufficientItems, "this takes %d %s, and the player has %d", need.Amount, need.Name, held.Items.of(need.Name))
	}
	held.Items.take(items)
	held.Items = slices.DeleteFunc(held.Items, func(c counted) bool { return c.Amount == 0 })
	return nil
}

// list gives the wallet a balance for each of the catalog's currencies.
func (w *wallet) list(c *catalog) {
	w.Listed = c.currencyDigest
	w.Balances.raiseTo(c.noMoney)
}

func refreshWallet(c *catalog, stored engine.Document) engine.Document {
	// Nearly always, the row's first member is all that need be read.
	if _, members, err := msgp.ReadArrayHeaderBytes(encodedRow(stored)); err == nil {
		if listed, _, err := msgp.ReadUint64Bytes(members); err == nil && listed == c.currencyDigest {
			return stored
		}
	}
	w := new(wallet)
	if !decode(stored, w) {
		return stored
	}
	w.list(c)
	return encode(w)
}
