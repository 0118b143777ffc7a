package cluster

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/synodsync/synod/internal/expect"
)

func TestACrowdIsWokenOnceForManyChangesAndAlwaysForTheLast(t *testing.T) {
	for readers, wantAtOnce := range map[int]int{1: 3, 100_000: 1} {
		synctest.Test(t, func(t *testing.T) {
			one := &Watch{Changed: make(chan struct{}, 10)}
			entry := &watched{readers: map[*Watch]struct{}{one: {}}}
			for len(entry.readers) < readers {
				entry.readers[new(Watch)] = struct{}{}
			}
			all := &watchers{spaces: map[string]*watched{"s": entry}}
			all.count.Store(int64(readers))
			for range 3 {
				all.SpacesChanged([]string{"s"})
			}
			expect.Equal(t, "wakings at once", len(one.Changed), wantAtOnce)
			time.Sleep(maxRest)
			synctest.Wait()
			expect.Equal(t, "wakings after the longest rest", len(one.Changed), max(wantAtOnce, 2))
		})
	}
}
