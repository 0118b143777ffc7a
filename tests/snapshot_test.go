package tests

import (
	"fmt"
	"log/slog"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/synodsync/synod/internal/cluster"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
)

var trimmedLine = regexp.MustCompile(`"trimmed the log" shard=0 first=(\d+)`)

func awaitTrim(t *testing.T, node *testcluster.Node, past int) {
	t.Helper()
	until(t, func() error {
		for _, match := range trimmedLine.FindAllStringSubmatch(node.Log.String(), -1) {
			if first, _ := strconv.Atoi(match[1]); first > past {
				return nil
			}
		}
		return fmt.Errorf("%s has not trimmed its log past entry %d", node.Name, past)
	})
}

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
	awaitTrim(t, c.Node(0), notes/2)
	awaitTrim(t, c.Node(1), notes/2)

	expect.Must(t, late.Start())
	awaitLog(t, &late.Log, `"installed a snapshot" shard=0`)
	expect.Must(t, c.Verify(t.Context(), late.Index))

	// What it installed is durable, and is all that a majority needs of it.
	expect.Must(t, late.PowerOff(), c.Node(0).Crash(), late.Start())
	first.Replayed = true
	expect.Equal(t, "the retry", apply(t, c.Client, late.Index, "s", newNote("first", title)), first)
	expect.Equal(t, "commits", len(commits(t, c.Client, late.Index, "s")), notes+1)
	wantService(t, c.Client, "after", 1, 2)
	expect.Equal(t, "installs", strings.Count(late.Log.String(), `"installed a snapshot" shard=0`), 1)
}
