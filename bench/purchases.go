package main

import (
	"context"
	"fmt"
)

// Every player starts with this much gold, and pays one for each potion.
const startingGold = 1_000_000_000

type wallet struct {
	Gold    int `json:"gold"`
	Potions int `json:"potions"`
}

// buyer is a client that can spend from a wallet, once for each key, and never
// more than it holds. Where a system has scripts, scripted chooses one.
type buyer interface {
	// buy returns the wallet as it is just after the purchase.
	buy(ctx context.Context, player, key string, scripted bool) (wallet, error)
	wallet(ctx context.Context, player string) (wallet, error)
}

func purchases(name, title string, scripted bool) workload {
	const players = 256
	run := func(ctx context.Context, t *trial) (float64, error) {
		if c, needsApp := t.cluster.(*synodCluster); needsApp {
			if err := c.deployShop(ctx); err != nil {
				return 0, err
			}
		}
		writers, err := t.writers(ctx, players, ownSpace)
		if err != nil {
			return 0, err
		}
		rate, err := t.rate(writers, 1, func(w *writer) error {
			w.acknowledged++
			got, err := w.client.(buyer).buy(ctx, w.space, w.entity(w.acknowledged), scripted)
			return checkWallet(w, got, err)
		})
		if err != nil {
			return 0, err
		}
		return rate, together(writers, func(w *writer) error {
			got, err := w.client.(buyer).wallet(ctx, w.space)
			return checkWallet(w, got, err)
		})
	}
	return workload{name: name, title: title, unit: "purchases/s", run: run}
}

func checkWallet(w *writer, got wallet, err error) error {
	if want := (wallet{startingGold - w.acknowledged, w.acknowledged}); err == nil && got != want {
		return fmt.Errorf("%s has %+v, not %+v", w.space, got, want)
	}
	return err
}
