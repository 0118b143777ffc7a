package tests

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

// Most tests write notes: records of one collection, with one field.

func setTitle(title string) []protocol.Operation {
	return []protocol.Operation{{Op: protocol.OpSet, Field: "title", Value: []byte(strconv.Quote(title))}}
}

// newNote is the first mutation of a replica of its own, so it is safe to repeat.
func newNote(entity, title string) protocol.Mutation {
	return protocol.Mutation{
		ID: entity, Replica: entity, Sequence: 1,
		Collection: "notes", Entity: entity, Kind: protocol.KindCreate, Operations: setTitle(title),
	}
}

// retitle follows newNote.
func retitle(entity, title string) protocol.Mutation {
	m := newNote(entity, title)
	m.ID, m.Sequence, m.Kind, m.BaseVersion = entity+" again", 2, protocol.KindUpdate, 1
	return m
}

func apply(t *testing.T, c *testcluster.Client, node int, space string, m protocol.Mutation) protocol.Result {
	t.Helper()
	results := must.Retry(t, func() ([]protocol.Result, error) { return c.Push(t.Context(), node, space, m) })
	if len(results) != 1 || results[0].Status != protocol.StatusApplied {
		t.Fatalf("pushing %q to %s gave %+v", m.ID, testcluster.Name(node), results)
	}
	return results[0]
}

func wantTitle(t *testing.T, c *testcluster.Client, node int, space, entity, title string) {
	t.Helper()
	record := must.Retry(t, func() (protocol.Record, error) { return c.Record(t.Context(), node, space, "notes", entity) })
	expect.Equal(t, "the title on "+testcluster.Name(node), string(record.Fields["title"]), strconv.Quote(title))
}

func commits(t *testing.T, c *testcluster.Client, node int, space string) []protocol.Commit {
	t.Helper()
	return must.Retry(t, func() ([]protocol.Commit, error) { return c.Commits(t.Context(), node, space) })
}

// spaceOfEachShard returns a space for each shard, by the shard's id.
func spaceOfEachShard(t *testing.T, c *testcluster.Client, node int) map[int]string {
	t.Helper()
	spaces := map[int]string{}
	for i, shards := 0, len(status(t, c, node).Shards); len(spaces) < shards; i++ {
		space := fmt.Sprint("space-", i)
		spaces[must.Retry(t, func() (protocol.Shard, error) { return c.Locate(t.Context(), node, space) }).ID] = space
	}
	return spaces
}

// wantService checks that each of the nodes takes a write for every shard, and
// that the next of them reads it. name keeps one call's notes from another's.
func wantService(t *testing.T, c *testcluster.Client, name string, nodes ...int) {
	t.Helper()
	for _, space := range spaceOfEachShard(t, c, nodes[0]) {
		for i, node := range nodes {
			entity := name + " through " + testcluster.Name(node)
			apply(t, c, node, space, newNote(entity, name))
			wantTitle(t, c, nodes[(i+1)%len(nodes)], space, entity, name)
		}
	}
}
