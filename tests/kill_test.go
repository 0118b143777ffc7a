//go:build unix

package tests

import (
	"testing"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/internal/testcluster/process"
)

func TestKillingTheLeaderAndThenAllLosesNothing(t *testing.T) {
	t.Parallel()
	c := process.Start(t, process.Options{})
	load := startLoad(t, c.Client, "a", "b", "c", "d")
	load.awaitProgress(t)

	leader := c.Node(must.Leader(t, c.Client, "a"))
	leader.Kill()
	load.awaitProgress(t)
	expect.Must(t, leader.Start(), c.AwaitReady(t.Context()))
	load.awaitProgress(t)

	c.KillAll()
	expect.Must(t, c.StartAll())
	load.awaitProgress(t)
	load.wantExactlyOnce(t)
}

func TestAPausedLeaderServesNoStaleReadWhenItWakes(t *testing.T) {
	t.Parallel()
	c := process.Start(t, process.Options{Flags: []string{"--shards", "1"}})
	apply(t, c.Client, 0, "s", newNote("n", "old"))
	leader := c.Node(must.Leader(t, c.Client, "s"))

	leader.Pause()
	apply(t, c.Client, (leader.Index+1)%3, "s", retitle("n", "new"))
	leader.Resume()
	wantTitle(t, c.Client, leader.Index, "s", "n", "new")
	expect.Must(t, c.Verify(t.Context(), leader.Index))
}
