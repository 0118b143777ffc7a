package tests

import (
	"log/slog"
	"strconv"
	"strings"
	"testing"

	"github.com/synodsync/synod/internal/cluster"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
)

func TestANodeThatMissedATrimCatchesUpBySnapshot(t *testing.T) {
	t.Parallel()
	const notes = 100
	c := testcluster.Start(t, testcluster.Options{
		Shards: 1, LogLevel: slog.LevelDebug,
		Configure: func(_ int, config *cluster.Config) { config.LogBytes = 8 << 10 },
	})
	late, title := c.Node(2), strings.Repeat("x", 1000)
	expect.Must(t, late.Crash())
	first := apply(t, c.Client, 0, "s", newNote("first", title))
	for i := range notes {
		apply(t, c.Client, 0, "s", newNote(strconv.Itoa(i), title))
	}
	must.AwaitTrim(t, c.Node(0), notes/2)
	must.AwaitTrim(t, c.Node(1), notes/2)

	expect.Must(t, late.Start())
	must.AwaitLog(t, &late.Log, `"installed a snapshot" shard=0`, 1)
	expect.Must(t, c.Verify(t.Context(), late.Index))

	// What it installed is durable, and is all that a majority needs of it.
	expect.Must(t, late.PowerOff(), c.Node(0).Crash(), late.Start())
	first.Replayed = true
	expect.Equal(t, "the retry", apply(t, c.Client, late.Index, "s", newNote("first", title)), first)
	expect.Equal(t, "commits", len(commits(t, c.Client, late.Index, "s")), notes+1)
	wantService(t, c.Client, "after", 1, 2)
	expect.Equal(t, "installs", strings.Count(late.Log.String(), `"installed a snapshot" shard=0`), 1)
}
