package game_test

import (
	"fmt"
	"testing"

	"github.com/synodsync/synod/internal/engine"
)

// BenchmarkPurchase times the game's own part of a purchase, and then all of a
// request, with the engine and a store batch that is committed each time.
func BenchmarkPurchase(b *testing.B) {
	const intent = `{"offer":"potion_pack"}`
	rich := func(b *testing.B, messages int) *world {
		catalog := replaced(b, sampleCatalog(b), "gold: 1000", "gold: 9000000000000000")
		w := newWorld(b, replaced(b, replaced(b, catalog, "{stack: 99}", "{}"), "capacity: 100", "capacity: 5000"))
		for range messages {
			w.must("mail/send", `{"subject":"Hello","grant":{"items":{"iron":1}}}`)
		}
		b.ReportAllocs()
		return w
	}
	for _, messages := range []int{0, 1000} {
		b.Run(fmt.Sprintf("rules/mail=%d", messages), func(b *testing.B) {
			w := rich(b, messages)
			purchase := w.rules.commands["shop/purchase"]
			run := purchase.Run
			purchase.Run = func(tx *engine.Tx, intent []byte) (result []byte, err error) {
				for err == nil && b.Loop() {
					result, err = run(tx, intent)
				}
				return result, err
			}
			w.must("shop/purchase", intent)
		})
	}
	b.Run("request", func(b *testing.B) {
		w := rich(b, 0)
		for b.Loop() {
			if a := w.call("shop/purchase", intent); a.code != "" {
				b.Fatal(a.message)
			}
		}
	})
}
