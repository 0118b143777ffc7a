package store_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/store"
)

// Whether a row is pending, held, cached or on disk depends on a replica's batching,
// so no read may tell them apart. A seed is in its subtest's name.
func TestBatchReadsLikeAMap(t *testing.T) {
	entities := []string{"a", "a\x01", "ab", "b", "c", "é"}
	for seed := range uint64(32) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			batch := open(t, newDisk(t)).NewBatch(whole, int(seed%8)*300)
			defer batch.Close()
			space, neighbour := batch.Space("s"), batch.Space("s2")
			model, marked, mark := map[string]int64{}, map[string]int64{}, 0
			for step := range int64(2000) {
				entity := entities[random.IntN(len(entities))]
				switch random.IntN(16) {
				case 0:
					space.Clear()
					clear(model)
				case 1:
					space.Undo(mark)
					model = maps.Clone(marked)
				case 2, 3:
					expect.Must(t, batch.Settle(store.Position{Index: 1}))
					fallthrough
				case 4:
					marked, mark = maps.Clone(model), space.Mark()
				case 6:
					expect.Must(t, batch.Write())
				case 5:
					neighbour.Put(engine.RecordKey("notes", entity), new(engine.Record))
					space.Put(engine.RecordKey("notes2", entity), new(engine.Record))
				default:
					space.Put(engine.RecordKey("notes", entity), &engine.Record{Version: step})
					model[entity] = step
				}
				got := map[string]int64{}
				for _, entity := range entities {
					if record := engine.GetRecord(space, "notes", entity); record != nil {
						got[entity] = record.Version
					}
				}
				if diff := cmp.Diff(model, got); diff != "" {
					t.Fatalf("step %d (-want +got):\n%s", step, diff)
				}
				// Listing makes the next Settle write, so most steps go without it.
				if random.IntN(6) > 0 {
					continue
				}
				for _, after := range []string{"", entity} {
					want := slices.DeleteFunc(slices.Sorted(maps.Keys(model)), func(e string) bool { return e <= after })
					if got := slices.Collect(space.Names(engine.RecordKey("notes", ""), after)); !slices.Equal(got, want) {
						t.Fatalf("step %d: the entities after %q are %q, want %q", step, after, got, want)
					}
				}
			}
		})
	}
}
