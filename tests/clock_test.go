package tests

import (
	"testing"
	"time"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
)

func TestOneWrongClockMovesNoCommitsTime(t *testing.T) {
	t.Parallel()
	for _, offset := range []time.Duration{-6 * time.Hour, 6 * time.Hour} {
		c := testcluster.Start(t, testcluster.Options{Shards: 1})
		// Every replica has answered the leader by the end of this.
		expect.Must(t, c.Verify(t.Context(), 0))
		leader := must.Leader(t, c.Client, "s")
		c.Node(leader).SetClock(offset)
		apply(t, c.Client, leader, "s", newNote("n", "x"))
		if off := time.Until(commits(t, c.Client, leader, "s")[0].Time); off.Abs() > time.Hour {
			t.Errorf("with the leader's clock off by %s, the commit's time is off by %s", offset, off)
		}
	}
}
