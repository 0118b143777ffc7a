package apps

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

// Every request here is repeated through elections, which a busy machine can
// cause at any time, so every write has a key or is a mutation.

type (
	request = testcluster.Request
	client  = testcluster.Client
)

// space is the space of the tests that need only one, and base is its path.
const (
	space = "s"
	base  = "/v1/spaces/s"
)

func user(c *testcluster.Cluster, actor string) *client { return c.As(c.UserToken(actor, "*")) }

// outcome returns the verdict on a request.
func outcome(t *testing.T, c *client, node int, r request) string {
	_, err := testcluster.Try[any](t.Context(), c, node, r)
	return verdict(err)
}

func keyed(method, path, key string, body any) request {
	return request{Method: method, Path: path, Header: http.Header{protocol.HeaderIdempotencyKey: {key}}, Body: body}
}

func putting(record, fields string) request {
	return keyed(http.MethodPut, base+"/records/"+record, rand.Text(), fields)
}

// put writes a record, given as "collection/entity", and returns its commit.
func put(t *testing.T, c *client, node int, record, fields string) int64 {
	t.Helper()
	return must.Call[protocol.Result](t, c, node, putting(record, fields)).Commit
}

func pulling(query string) request { return request{Path: base + "/pull?" + query} }

func pull(t *testing.T, c *client, node int, query string) protocol.Page {
	t.Helper()
	return must.Call[protocol.Page](t, c, node, pulling(query))
}

func pushing(space string, mutations ...protocol.Mutation) request {
	return request{Method: http.MethodPost, Path: testcluster.SpacePath(space, "push"), Body: protocol.Push{Mutations: mutations}}
}

func push(t *testing.T, c *client, node int, space string, mutations ...protocol.Mutation) []protocol.Result {
	t.Helper()
	return must.Call[protocol.PushReply](t, c, node, pushing(space, mutations...)).Results
}

// edit is a mutation that sets the title of a task. With base 0 it creates it.
func edit(replica string, sequence int64, entity string, base int64, title string) protocol.Mutation {
	m := protocol.Mutation{
		ID: fmt.Sprint(replica, "-", sequence), Replica: replica, Sequence: sequence,
		Collection: "tasks", Entity: entity, Kind: protocol.KindUpdate, BaseVersion: base,
		Operations: []protocol.Operation{{Op: protocol.OpSet, Field: "title", Value: jsontext.Value(`"` + title + `"`)}},
	}
	if base == 0 {
		m.Kind = protocol.KindCreate
	}
	return m
}

func commanding(space, name, key, intent string) request {
	return keyed(http.MethodPost, testcluster.SpacePath(space)+"/commands/"+name, key, intent)
}

func pruning(through int64) request {
	return request{Method: http.MethodPost, Path: base + "/prune", Body: map[string]int64{"through": through}}
}

// erase may erase twice, which leaves the space as empty as once.
func erase(t *testing.T, c *testcluster.Cluster, node int) protocol.History {
	t.Helper()
	return must.Call[protocol.History](t, c.Client, node, request{Method: http.MethodDelete, Path: base})
}

// changes lists a page's changes as "kind entity", or by kind alone.
func changes(page protocol.Page) (all []string) {
	for _, commit := range page.Commits {
		for _, change := range commit.Changes {
			text := string(change.Kind)
			if change.Record != nil {
				text += " " + change.Record.Entity
			} else if name := change.Entity + change.Name + change.Capability; name != "" {
				text += " " + name
			}
			all = append(all, text)
		}
	}
	return all
}
