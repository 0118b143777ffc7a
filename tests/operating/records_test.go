package operating

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"net/http"
	"testing"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

// spaces has a few names in each of up to six shards.
var spaces = []string{"ash", "birch", "cedar", "elm", "fir", "hazel", "larch", "maple", "oak", "pine", "rowan", "yew"}

// put returns a write with a key, of a record of about size bytes that does not compress.
func put(space, entity string, size int) testcluster.Request {
	noise := make([]byte, size/2)
	rand.Read(noise)
	return testcluster.Request{
		Method: http.MethodPut, Path: testcluster.SpacePath(space, "records", "notes", entity),
		Header: http.Header{protocol.HeaderIdempotencyKey: {rand.Text()}}, Body: `{"text":"` + hex.EncodeToString(noise) + `"}`,
	}
}

func get(space string, segments ...string) testcluster.Request {
	return testcluster.Request{Path: testcluster.SpacePath(space, segments...)}
}

// fill writes a record of this name to every space, and returns all records.
func fill(t *testing.T, c *testcluster.Client, node int, entity string, size int) map[string][]protocol.Record {
	t.Helper()
	for _, space := range spaces {
		must.Call[protocol.Result](t, c, node, put(space, entity, size))
	}
	return records(t, c, node)
}

// records returns the notes of each space, as one node serves them.
func records(t *testing.T, c *testcluster.Client, node int) map[string][]protocol.Record {
	t.Helper()
	all := map[string][]protocol.Record{}
	for _, space := range spaces {
		for request := get(space, "records", "notes"); ; {
			page := must.Call[protocol.Records](t, c, node, request)
			if all[space] = append(all[space], page.Records...); page.Next == "" {
				break
			}
			request.Path = fmt.Sprint(get(space, "records", "notes").Path, "?after=", page.Next)
		}
	}
	return all
}

// intact checks that the replicas agree, and that a node serves these records.
func intact(t *testing.T, c *testcluster.Client, node int, want map[string][]protocol.Record) {
	t.Helper()
	expect.Must(t, c.Verify(t.Context(), node))
	same(t, "records on "+testcluster.Name(node), want, records(t, c, node))
}
