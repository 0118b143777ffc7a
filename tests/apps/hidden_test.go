package apps

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

func TestAHiddenRecordLeaksByNoRoute(t *testing.T) {
	c := start(t, 4, sample(t, "team"))
	ana, bob := user(c, "ana"), user(c, "bob")
	var pageStreams, hintStreams []*stream
	for node := range c.Nodes() {
		token := c.UserToken("bob", space)
		pageStreams = append(pageStreams, subscribe(t, c, subscription{node: node, token: token, path: base + "/pull?cursor=0"}))
		hintStreams = append(hintStreams, subscribe(t, c, subscription{node: node, token: token, path: base + "/notifications"}))
	}

	// Every value, replica and mutation id of the hidden records has this word in it.
	const word = "classified"
	put(t, ana, 0, "tasks/hidden", `{"title": "classified 1", "private": true, "owner": "ana"}`)
	results := push(t, ana, 0, space, edit(word, 1, "hidden", 1, "classified 2"), edit(word, 2, "hidden", 1, "classified 3"))
	expect.Equal(t, "the second edit", results[1].Status, protocol.StatusConflict)
	put(t, ana, 0, "tasks/gone", `{"title": "classified 4", "private": true, "owner": "ana"}`)
	must.Call[any](t, ana, 0, keyed(http.MethodDelete, base+"/records/tasks/gone", "delete", nil))
	shown := put(t, ana, 0, "tasks/shown", `{"title": "public", "owner": "ana"}`)
	for node := range c.Nodes() {
		expect.Equal(t, "the stream", changes(pageStreams[node].through(t, shown)), []string{"record shown"})
		hint, err := hintStreams[node].NextNamed()
		expect.Must(t, err)
		expect.Equal(t, "the first hint", hint.Data, fmt.Sprintf(`{"commit":%d}`, shown))
	}

	for path, want := range map[string]int{
		"/pull?": 200, "/pull?limit=1": 200, "/pull?cursor=0": 200, "/pull?view=open_tasks": 200, "/pull?cursor=0&view=tasks_of&param.owner=ana": 200,
		"/records/tasks?origins=true": 200, "/records/tasks?limit=1": 200, "/conflicts?": 200, "/conflicts?collection=tasks&entity=hidden": 200,
		"/records/tasks/hidden?origins=true": 404, "/records/tasks/gone?": 404, "/receipts/classified-1?": 404, "/replicas/classified?": 403,
	} {
		for node := range c.Nodes() {
			reply := must.Send(t, bob, node, request{Path: base + path + []string{"", "&consistency=stale"}[node%2]})
			expect.Equal(t, path, reply.Status, want)
			for _, secret := range []string{word, "hidden", "gone"} {
				// An error may repeat the name that it was asked for.
				echo := want != http.StatusOK && strings.Contains(path, secret)
				if strings.Contains(string(reply.Body), secret) && !echo || reply.Header.Get("ETag") != "" {
					t.Errorf("%s leaks: %v %s", path, reply.Header, reply.Body)
				}
			}
		}
	}
	expect.Contains(t, string(must.Send(t, ana, 0, request{Path: base + "/conflicts"}).Body), "classified 3")

	for i, change := range []func(*protocol.Mutation){
		func(*protocol.Mutation) {},
		func(m *protocol.Mutation) { m.BaseVersion = 99 },
		func(m *protocol.Mutation) { m.ExpectedVersion = new(int64(99)) },
		func(m *protocol.Mutation) { m.Kind, m.BaseVersion = protocol.KindCreate, 0 },
		func(m *protocol.Mutation) { m.Kind, m.Operations = protocol.KindDelete, nil },
		func(m *protocol.Mutation) { m.Kind, m.Operations, m.Entity = protocol.KindRestore, nil, "gone" },
	} {
		m := edit("bob", int64(i+1), "hidden", 1, "guess")
		change(&m)
		got := push(t, bob, i%4, space, m)[0]
		expect.Equal(t, "a mutation aimed at it", got, protocol.Result{
			ID: m.ID, Status: protocol.StatusRejected, Reason: protocol.CodeForbidden, Acknowledged: m.Sequence,
			Commit: shown + m.Sequence, Message: got.Message, Replayed: got.Replayed,
		})
	}
	for method, body := range map[string]any{http.MethodPut: `{"title": "guess"}`, http.MethodPatch: `{"set": {"private": false}}`, http.MethodDelete: nil} {
		write := keyed(method, base+"/records/tasks/hidden", rand.Text(), body)
		write.Header.Set("If-Match", `"99"`)
		expect.Equal(t, method, outcome(t, bob, 0, write), "403 forbidden")
	}
	if feed := string(must.Send(t, bob, 0, pulling("cursor=0")).Body); strings.Contains(feed, word) {
		t.Errorf("the results of those writes leak: %s", feed)
	}
}

func TestRecordsOfAnUndeclaredCollectionAreHiddenFromAllButAdmins(t *testing.T) {
	c := start(t, 1, nil)
	ana, read := user(c, "ana"), request{Path: base + "/records/drafts/a"}
	put(t, ana, 0, "drafts/a", "{}")
	cursor := pull(t, ana, 0, "").Cursor
	deploy(t, c, 0, sample(t, "team"))
	expect.Equal(t, "outcomes", []string{outcome(t, ana, 0, read), outcome(t, c.Client, 0, read), outcome(t, ana, 0, pulling("cursor="+cursor))},
		[]string{"404 not_found", "ok", "409 reset_required scope_changed"})
}
