package game

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
)

// catalog is a catalog that has been checked. Its maps are only for look-ups,
// and the rules copy what they change, so one catalog serves every shard.
type catalog struct {
	currencies, characters, events map[string]bool
	items                          map[string]item
	// noMoney has 0 of every currency, and currencyDigest stands for their names.
	noMoney        tally
	currencyDigest uint64

	duplicate, starter bundle
	levels             []level
	stamina            staminaRules
	mailCapacity       int64
	shop               map[string]*offer
	banners            map[string]*banner
	missions           map[string]*mission
	rewards            map[string]*reward
	checkIn            []bundle
}

type item struct {
	stack, xp int64
}

// stack is how many of an item a player may hold. One that has left the catalog
// may still come from mail or a run, and has no limit of its own.
func (c *catalog) stack(name string) int64 {
	if item, listed := c.items[name]; listed {
		return item.stack
	}
	return maxAmount
}

// checkNames is for bundles that come from outside the catalog.
func (c *catalog) checkNames(b bundle) error {
	for _, currency := range b.Currencies {
		if !c.currencies[currency.Name] {
			return fmt.Errorf("the catalog has no currency %.64q", currency.Name)
		}
	}
	for _, item := range b.Items {
		if !c.hasItem(item.Name) {
			return fmt.Errorf("the catalog has no item %.64q", item.Name)
		}
	}
	for _, character := range b.Characters {
		if !c.characters[character.Name] {
			return fmt.Errorf("the catalog has no character %.64q", character.Name)
		}
	}
	return nil
}

func (c *catalog) hasItem(name string) bool {
	_, listed := c.items[name]
	return listed
}

func (c *catalog) hasCurrency(name string) bool { return c.currencies[name] }

func (c *catalog) listCurrencies(names []nameAt) {
	for _, name := range names {
		c.noMoney.add(name.Value, 0)
	}
	digest := sha256.Sum256(text{}.amounts(c.noMoney))
	c.currencyDigest = binary.BigEndian.Uint64(digest[:])
}
