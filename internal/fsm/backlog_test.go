package fsm_test

import (
	"slices"
	"testing"
	"time"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/fsm"
	"github.com/synodsync/synod/internal/spacetest"
	"github.com/synodsync/synod/internal/store"
)

// A reader must not wait for the end of an entry to see the entries before it.
func TestAViewHasAllThatWasAppliedEvenWithinALongEntry(t *testing.T) {
	var shard *spacetest.Shard
	var reading bool
	seen := make(chan uint64, 1)
	read := func() {
		view, err := shard.FSM.View(t.Context())
		if err != nil {
			t.Error(err)
			return
		}
		index := view.Position().Index
		if err := view.Close(); err != nil {
			t.Error(err)
		}
		seen <- index
	}
	hook := hooked{applied: func(_ *store.Batch, stamp fsm.Stamp) {
		if reading && stamp.Ordinal == 0 {
			go read()
		}
		if reading && len(seen) == 0 {
			time.Sleep(time.Millisecond)
		}
	}}
	shard = spacetest.Open(t, spacetest.Options{HoldBytes: 8 << 20, Wrap: hook.wrap})
	c := spacetest.NewClient(shard)
	shard.Append(commands(t, c, "put a a=1")...)
	before := shard.FSM.Position().Index

	reading = true
	shard.Append(slices.Repeat(commands(t, c, "delete missing"), 20_000)...)
	expect.Equal(t, "the position that the reader saw", <-seen, before)
	read()
	expect.Equal(t, "the position afterwards", <-seen, before+1)
}
