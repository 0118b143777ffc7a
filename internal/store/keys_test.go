package store_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/store"
)

// A change to any of these would lose the data of every cluster.
func TestPlacesNeverChange(t *testing.T) {
	got := []any{
		store.Slot("a"), store.Slot("team"), store.Slot("player-1"), store.Slot("player-2"), store.Slot("é"),
		engine.ClaimSpace("m1"), engine.ClaimSpace("m2"),
	}
	want := []any{64093, 8320, 28451, 48546, 29753, "\xffclaims-47", "\xffclaims-21"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestSlotSpreadsCounters(t *testing.T) {
	const shards = 6
	// Each margin is about four standard deviations of a fair draw.
	for each, margin := range map[int]int{100: 36, 10_000: 365} {
		for _, pattern := range []string{"%d", "user-%d", "player-%08d", "%x", "t%d/notes", "00000000-0000-7000-8000-%012x"} {
			var counts [shards]int
			for i := range shards * each {
				counts[store.Slot(fmt.Sprintf(pattern, i))*shards/store.Slots]++
			}
			for _, count := range counts {
				if count < each-margin || count > each+margin {
					t.Errorf("names like %q fall into shards as %v, want %d±%d in each", pattern, counts, each, margin)
					break
				}
			}
		}
	}
}
