package apps

import (
	"bytes"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

const historyPruned = "409 reset_required history_pruned"

func TestPruningResetsOldCursorsAndNeverAppliesARetry(t *testing.T) {
	c := start(t, 3, nil)
	ana, first := user(c, "ana"), edit("phone", 1, "a", 0, "one")
	old := pull(t, ana, 0, "").Cursor
	push(t, ana, 0, space, first, edit("phone", 2, "a", 1, "two"))
	recent := pull(t, ana, 0, "").Cursor
	push(t, ana, 0, space, edit("phone", 3, "a", 2, "three"))

	expect.Equal(t, "a user's prune", outcome(t, ana, 1, pruning(2)), "403 forbidden")
	history := must.Call[protocol.History](t, c.Client, 1, pruning(2))
	expect.Equal(t, "the history", history, protocol.History{Epoch: history.Epoch, Commit: 3, Pruned: 2})
	for node := range c.Nodes() {
		retried := push(t, ana, node, space, first)[0]
		expect.Equal(t, "the retry", []any{retried.Status, retried.Acknowledged}, []any{protocol.StatusReceiptPruned, int64(3)})
		expect.Equal(t, "an old cursor", outcome(t, ana, node, pulling("cursor="+old)), historyPruned)
		expect.Equal(t, "a recent cursor", changes(pull(t, ana, node, "cursor="+recent)), []string{"record a", "mutation"})
		page := pull(t, ana, node, "")
		expect.Equal(t, "a new sync", []any{page.Through, string(page.Records[0].Fields["title"])}, []any{int64(3), `"three"`})
	}
	expect.Equal(t, "pruning past the end", must.Call[protocol.History](t, c.Client, 2, pruning(1000)).Pruned, 3)
	expect.Must(t, c.Verify(t.Context(), 0))
}

func TestIdleSpacesArePrunedByTime(t *testing.T) {
	// That is more spaces than the sweep prunes in one round of one shard.
	const spaces = 300
	c := startWith(t, testcluster.Options{Shards: 2}, sample(t, "team").adding("retention: {commits: 1h, keys: 3h}"))
	for i := range spaces {
		push(t, c.Client, i%3, fmt.Sprint("idle-", i), edit("phone", 1, "a", 0, "x"))
	}
	reserve := commanding(space, "seats/reserve", "key", `{"seat": "1"}`)
	must.Call[any](t, c.Client, 0, reserve)

	setClocks(c, 2*time.Hour)
	for i := range spaces {
		path := fmt.Sprintf("/v1/spaces/idle-%d/pull?cursor=0", i)
		eventually(t, path, func() string { return outcome(t, c.Client, 0, request{Path: path}) }, historyPruned)
	}
	eventually(t, "the replay", func() string { return outcome(t, c.Client, 1, reserve) }, "410 receipt_pruned")
	setClocks(c, 4*time.Hour)
	eventually(t, "the key, once forgotten", func() string { return outcome(t, c.Client, 2, reserve) }, "422 seat_taken")
	expect.Equal(t, "the record", outcome(t, c.Client, 0, request{Path: "/v1/spaces/idle-0/records/tasks/a"}), "ok")
	expect.Must(t, c.Verify(t.Context(), 0))
}

func backUp(t *testing.T, c *testcluster.Cluster) []byte {
	t.Helper()
	reply := must.Send(t, c.Client, 0, request{Path: "/v1/backup"})
	expect.Equal(t, "the backup's status", reply.Status, http.StatusOK)
	return reply.Body
}

func TestStoredDataLevelsOffUnderEndlessUpdates(t *testing.T) {
	const records = 50
	c := start(t, 1, sample(t, "team").adding("retention: {bytes: 128KiB}"))
	var version int64
	// A backup has every stored row, and unlike the files, does not wait on compaction.
	sizeAfter := func(rounds int) int {
		for range rounds {
			var mutations []protocol.Mutation
			for i := range int64(records) {
				mutations = append(mutations, edit("phone", version*records+i+1, fmt.Sprint(i), version, fmt.Sprint(version, strings.Repeat("x", 200))))
			}
			expect.Equal(t, "the last result", push(t, c.Client, 0, space, mutations...)[records-1].Status, protocol.StatusApplied)
			version++
		}
		return len(backUp(t, c))
	}
	if early, late := sizeAfter(20), sizeAfter(80); late > early+early/10 {
		t.Errorf("the data grew from %d to %d bytes", early, late)
	}
	expect.Equal(t, "the first cursor", outcome(t, c.Client, 0, pulling("cursor=0")), historyPruned)
}

// wantReset checks every request that names an epoch.
func wantReset(t *testing.T, c *client, node int, cursor string, epoch int64, want string) {
	t.Helper()
	command := commanding(space, "seats/reserve", "late", `{"seat": "2"}`)
	command.Header.Set(protocol.HeaderEpoch, strconv.FormatInt(epoch, 10))
	offline := pushing(space)
	offline.Body = protocol.Push{Epoch: &epoch, Mutations: []protocol.Mutation{edit("tablet", 1, "late", 0, "x")}}
	for _, r := range []request{pulling("cursor=" + cursor), pulling("consistency=stale&cursor=" + cursor), command, offline} {
		expect.Equal(t, r.Path, outcome(t, c, node, r), want)
	}
}

func epochOf(t *testing.T, c *client, node int) int64 {
	t.Helper()
	epoch, err := strconv.ParseInt(must.Send(t, c, node, pulling("")).Header.Get(protocol.HeaderEpoch), 10, 64)
	expect.Must(t, err)
	return epoch
}

func TestErasingEmptiesOneSpaceAndRaisesItsEpoch(t *testing.T) {
	c := start(t, 3, sample(t, "team"))
	ana, first := user(c, "ana"), edit("phone", 1, "a", 0, "personal")
	push(t, ana, 0, space, first)
	push(t, ana, 0, "other", edit("phone", 1, "a", 0, "x"))
	must.Call[any](t, ana, 0, commanding(space, "seats/reserve", "key", `{"seat": "personal"}`))
	cursor, epoch := pull(t, ana, 0, "").Cursor, epochOf(t, ana, 0)

	expect.Equal(t, "a user's erase", outcome(t, ana, 0, request{Method: http.MethodDelete, Path: base}), "403 forbidden")
	erased := erase(t, c, 1)
	// Once all replicas have it, even a stale read sees the erase.
	expect.Must(t, c.Verify(t.Context(), 0))
	for node := range c.Nodes() {
		wantReset(t, ana, node, cursor, epoch, "409 reset_required erased")
		expect.Equal(t, "the epoch", epochOf(t, ana, node), max(erased.Epoch, epoch+1))
	}
	if bytes.Contains(backUp(t, c), []byte("personal")) {
		t.Error("a backup has data of the erased space")
	}
	expect.Equal(t, "spaces", must.Call[protocol.Spaces](t, c.Client, 2, request{Path: "/v1/spaces"}).Spaces, []protocol.Space{{Name: "other", Commit: 1}})
	expect.Equal(t, "the first commit of the new epoch", push(t, ana, 0, space, first)[0].Commit, 1)
}

func TestARestoreResetsEveryClient(t *testing.T) {
	c := start(t, 1, sample(t, "team"))
	put(t, c.Client, 0, "notes/a", "{}")
	cursor, epoch := pull(t, user(c, "ana"), 0, "").Cursor, epochOf(t, c.Client, 0)

	restored := testcluster.Start(t, testcluster.Options{Nodes: 1})
	must.Call[any](t, restored.Client, 0, request{Method: http.MethodPost, Path: "/v1/restore", Body: string(backUp(t, c))})
	put(t, restored.Client, 0, "notes/later", "{}")
	wantReset(t, user(restored, "ana"), 0, cursor, epoch, "409 reset_required epoch_changed")
}

func TestSpacesAreListedInOrderAcrossShards(t *testing.T) {
	// The claims on ids are in spaces too, which no list may show.
	c := startWith(t, testcluster.Options{Nodes: 4, Shards: 3}, sample(t, "team").adding("mutation_ids: cluster"))
	var want []protocol.Space
	for _, name := range []string{"a", "team-1", "team-2", "team-3", "team-4", "team-5", "team-6", "z"} {
		push(t, c.Client, 0, name, edit(name, 1, "a", 0, "x"))
		want = append(want, protocol.Space{Name: name, Commit: 1})
	}
	for node := range c.Nodes() {
		list := func(query string) protocol.Spaces {
			return must.Call[protocol.Spaces](t, c.Client, node, request{Path: "/v1/spaces?" + query})
		}
		expect.Equal(t, "all", list(""), protocol.Spaces{Spaces: want})
		expect.Equal(t, "a page", list("prefix=team-&limit=3"), protocol.Spaces{Spaces: want[1:4], Next: "team-3"})
		expect.Equal(t, "the last page", list("prefix=team-&limit=3&after=team-3"), protocol.Spaces{Spaces: want[4:7]})
	}
	expect.Equal(t, "a user's list", outcome(t, user(c, "ana"), 0, request{Path: "/v1/spaces"}), "403 forbidden")
}
