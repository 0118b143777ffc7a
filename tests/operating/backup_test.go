package operating

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/internal/backup"
	"github.com/synodsync/synod/internal/cluster"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/store"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

var counterApp = map[string]string{
	"app.yaml": "mutation_ids: cluster\ncollections: {notes: {}, drafts: {}}\ncommands:\n  count: {run: 'count.star:count', capabilities: [counter]}\n",
	"count.star": `
def count(ctx, intent):
    counter = ctx.state("counter")
    counter["n"] = counter.get("n", 0) + 1
    return counter["n"]
`,
}

// download returns a whole backup, and the warnings in it.
func download(t *testing.T, c *testcluster.Client, node int, query string) (file []byte, warnings []string) {
	t.Helper()
	must.Await(t, func() error {
		reply, err := c.Send(t.Context(), node, testcluster.Request{Path: "/v1/backup" + query})
		if err != nil {
			return err
		}
		reader, err := backup.NewReader(bytes.NewReader(reply.Body), store.Format)
		if err == nil {
			err = reader.Rows(func(backup.Row) error { return nil })
		}
		if err != nil {
			return fmt.Errorf("status %d: %w", reply.Status, err)
		}
		file = reply.Body
		for _, shard := range reader.Shards {
			warnings = append(warnings, shard.Warning)
		}
		return nil
	})
	return file, warnings
}

func restoring(file []byte) testcluster.Request {
	return testcluster.Request{Method: http.MethodPost, Path: "/v1/restore", Body: string(file)}
}

// history is a little of everything that a space can hold, all of it safe to send again.
func history(space string) []testcluster.Request {
	push := func(replica string, kind protocol.Kind, base int64) testcluster.Request {
		return testcluster.Request{Method: http.MethodPost, Path: testcluster.SpacePath(space, "push"), Body: protocol.Push{Mutations: []protocol.Mutation{{
			ID: space + replica, Replica: replica, Sequence: 1, Collection: "drafts", Entity: "shared", Kind: kind, BaseVersion: base,
			Operations: []protocol.Operation{{Op: protocol.OpSet, Field: "title", Value: jsontext.Value(`"` + replica + `"`)}},
		}}}}
	}
	keyed := func(method, key string, body any, path ...string) testcluster.Request {
		return testcluster.Request{Method: method, Path: testcluster.SpacePath(space, path...), Header: http.Header{protocol.HeaderIdempotencyKey: {key}}, Body: body}
	}
	return []testcluster.Request{
		push("desk", protocol.KindCreate, 0), push("phone", protocol.KindUpdate, 1), push("tablet", protocol.KindUpdate, 1),
		keyed(http.MethodPut, "k1", `{"a":1}`, "records", "drafts", "gone"), keyed(http.MethodDelete, "k2", nil, "records", "drafts", "gone"),
		keyed(http.MethodPost, "k3", "{}", "commands", "count"),
	}
}

// observe returns what a cluster says of each space's history, and to a repeat of it.
func observe(t *testing.T, c *testcluster.Client) map[string]any {
	t.Helper()
	seen := map[string]any{"app": must.Call[protocol.App](t, c, 0, testcluster.Request{Path: "/v1/app"}).Files}
	for _, space := range spaces {
		for i, request := range append(history(space), get(space, "records", "drafts"), get(space, "conflicts"),
			get(space, "receipts", space+"tablet"), get(space, "replicas", "phone"), get(space, "projections", "counter")) {
			seen[fmt.Sprint(request.Path, " ", i)] = must.Call[any](t, c, 0, request)
		}
		seen[space] = must.Call[protocol.Page](t, c, 0, pullFrom(space, "0")).Commits[:len(history(space))]
	}
	return seen
}

func TestABackupUnderLoadRestoresIntoAnotherShape(t *testing.T) {
	t.Parallel()
	old := testcluster.Start(t, testcluster.Options{Nodes: 4, Shards: 2})
	_, err := old.Deploy(t.Context(), 0, counterApp)
	expect.Must(t, err)
	var oldCursors []testcluster.Request
	for _, space := range spaces {
		for _, request := range history(space) {
			must.Call[any](t, old.Client, 0, request)
		}
		oldCursors = append(oldCursors, pullFrom(space, must.Call[protocol.Page](t, old.Client, 0, get(space, "pull")).Cursor))
	}
	load := patientLoad(t, old.Client, 0, 1, 2, 3)
	load.awaitRound()
	load.awaitRound()
	// This one is from a client that is part of the way through its first pull.
	partWay := must.Call[protocol.Page](t, old.Client, 0, testcluster.Request{Path: testcluster.SpacePath(spaces[0], "pull") + "?limit=1"})
	oldCursors = append(oldCursors, pullFrom(spaces[0], partWay.Cursor))
	acknowledged, _ := load.acknowledged()
	file, warnings := download(t, old.Client, 3, "")
	load.finish(0)
	same(t, "warnings", []string{"", ""}, warnings)
	want := observe(t, old.Client)
	expect.Contains(t, fmt.Sprint(want), "candidates")

	c := testcluster.Start(t, testcluster.Options{Nodes: 2, Shards: 5})
	same(t, "spaces restored", int64(len(spaces)), must.Call[protocol.Restored](t, c.Client, 1, restoring(file)).Spaces)
	same(t, "history", want, observe(t, c.Client))
	restored := records(t, c.Client, 0)
	holdsOnce(t, restored, acknowledged)
	for _, space := range spaces {
		// A space is as of one moment if its feed leads to just its records.
		commits, err := testcluster.Retry(t.Context(), func() ([]protocol.Commit, error) { return c.Commits(t.Context(), 0, space) })
		expect.Must(t, err)
		same(t, "commits", len(history(space))+len(restored[space]), len(commits))
	}
	stolen := history(spaces[0])[0]
	stolen.Path = testcluster.SpacePath("another", "push")
	same(t, "a claimed id", protocol.CodeIdentityReused, must.Call[protocol.PushReply](t, c.Client, 0, stolen).Results[0].Reason)

	intact(t, c.Client, 1, fill(t, c.Client, 0, "after", 32))
	for _, request := range oldCursors {
		_, err := testcluster.Try[any](t.Context(), c.Client, 0, request)
		if problem, ok := errors.AsType[*protocol.Problem](err); !ok || problem.Reason != protocol.CodeEpochChanged {
			t.Errorf("an old cursor got %v", err)
		}
	}
}

// backupOf returns a backup of a cluster with a record in each space, and those records.
func backupOf(t *testing.T, entity string, size int) ([]byte, map[string][]protocol.Record) {
	t.Helper()
	c := testcluster.Start(t, testcluster.Options{Nodes: 1})
	want := fill(t, c.Client, 0, entity, size)
	file, _ := download(t, c.Client, 0, "")
	return file, want
}

func isClosed(t *testing.T, c *testcluster.Client, node int) {
	t.Helper()
	for _, request := range []testcluster.Request{get(spaces[0], "pull"), put(spaces[1], "x", 32), {Path: "/v1/spaces"}, {Path: "/v1/backup"}} {
		must.Await(t, func() error {
			reply, err := c.Send(t.Context(), node, request)
			if err == nil && reply.Status != http.StatusServiceUnavailable {
				t.Fatalf("%s got %d", request.Path, reply.Status)
			}
			if err == nil && !bytes.Contains(reply.Body, []byte("restore")) {
				err = fmt.Errorf("%s got %s", request.Path, reply.Body)
			}
			return err
		})
	}
}

func TestARestoreCutShortServesNothingUntilItIsRunAgain(t *testing.T) {
	t.Parallel()
	abandoned, _ := backupOf(t, "abandoned", 256<<10)
	file, want := backupOf(t, "a", 32)
	c := testcluster.Start(t, testcluster.Options{Shards: 3})

	// The upload stalls half way, and then every node loses power.
	rest, stall := io.Pipe()
	defer stall.Close()
	upload := restoring(nil)
	upload.Body = io.MultiReader(bytes.NewReader(abandoned[:len(abandoned)/2]), rest)
	go func() { _, _ = c.Send(t.Context(), 0, upload) }()
	must.Await(t, func() error {
		for shard := range 3 {
			if metric(t, c.Client, 1, fmt.Sprintf(`synod_shard_log_bytes{shard="%d"}`, shard)) > 256<<10 {
				return nil
			}
		}
		return errors.New("no rows have arrived")
	})
	isClosed(t, c.Client, 0)
	for _, node := range c.Nodes() {
		expect.Must(t, node.PowerOff())
	}
	start(t, c, 0, 1, 2)
	isClosed(t, c.Client, 1)

	refused(t, c.Client, 1, restoring(file[:len(file)-1]), protocol.CodeInvalidRequest)
	isClosed(t, c.Client, 2)
	must.Call[protocol.Restored](t, c.Client, 2, restoring(file))
	intact(t, c.Client, 0, want)
}

func TestAClusterFoundedToAwaitARestoreServesNothingBefore(t *testing.T) {
	t.Parallel()
	file, want := backupOf(t, "a", 32)
	c := testcluster.Start(t, testcluster.Options{Nodes: 1, Configure: func(_ int, config *cluster.Config) { config.AwaitRestore = true }})
	isClosed(t, c.Client, 0)
	must.Call[protocol.Restored](t, c.Client, 0, restoring(file))
	// The flag is still set at the next start.
	expect.Must(t, c.Node(0).PowerOff())
	start(t, c, 0)
	intact(t, c.Client, 0, want)

	refused(t, c.Client, 0, restoring(file), protocol.CodeNotEmpty)
	intact(t, c.Client, 0, want)
}
