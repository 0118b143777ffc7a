package main

import (
	"context"
	"fmt"
	"net/http"
)

const (
	shopManifest = `game: catalog.yaml
commands:
  potion/buy:
    run: shop.star:buy
    capabilities: [wallet]
    intent: {required: [offer], properties: {offer: {type: string}}}
`
	shopCatalog = `currencies: [gold]
items:
  potion: {stack: %[1]d}
starter:
  currencies: {gold: %[1]d}
shop:
  potion: {cost: {gold: 1}, grant: {items: {potion: 1}}}
`
	shopScript = `PRICES = {"potion": 1}

def buy(ctx, intent):
    wallet = ctx.state("wallet")
    gold = wallet.get("gold", %d) - PRICES[intent["offer"]]
    if gold < 0:
        refuse("insufficient_funds", "There is not enough gold.")
    wallet["gold"] = gold
    wallet["potions"] = wallet.get("potions", 0) + 1
    return {"bought": intent["offer"]}
`
)

func (c *synodCluster) deployShop(ctx context.Context) error {
	return c.deploy(ctx, map[string]string{
		"app.yaml": shopManifest, "catalog.yaml": fmt.Sprintf(shopCatalog, startingGold), "shop.star": fmt.Sprintf(shopScript, startingGold),
	})
}

type synodEnvelope struct {
	Replayed    bool `json:"replayed"`
	Projections []struct {
		Snapshot struct {
			wallet
			Balances []struct {
				Amount int `json:"amount"`
			} `json:"balances"`
			Items []struct {
				Count int `json:"count"`
			} `json:"items"`
		} `json:"snapshot"`
	} `json:"projections"`
}

func (c *synodClient) buy(ctx context.Context, player, key string, scripted bool) (wallet, error) {
	name := "shop/purchase"
	if scripted {
		name = "potion/buy"
	}
	return c.command(ctx, player, name, "Idempotency-Key: "+key+"\r\n", `{"offer":"potion"}`)
}

func (c *synodClient) wallet(ctx context.Context, player string) (wallet, error) {
	return c.command(ctx, player, "player/sync", "", "{}")
}

// command sums over the game's capabilities and the script's: a player has only one kind.
func (c *synodClient) command(ctx context.Context, player, name, headers, intent string) (sum wallet, err error) {
	var envelope synodEnvelope
	c.body = append(c.body[:0], intent...)
	if err := c.conn.callWith(ctx, http.MethodPost, "/v1/spaces/"+player+"/commands/"+name, c.tokens.writer, headers, c.body, &envelope); err != nil {
		return sum, err
	}
	if envelope.Replayed {
		c.replays.Add(1)
	}
	for _, p := range envelope.Projections {
		sum.Gold, sum.Potions = sum.Gold+p.Snapshot.Gold, sum.Potions+p.Snapshot.Potions
		for _, balance := range p.Snapshot.Balances {
			sum.Gold += balance.Amount
		}
		for _, item := range p.Snapshot.Items {
			sum.Potions += item.Count
		}
	}
	return sum, nil
}
