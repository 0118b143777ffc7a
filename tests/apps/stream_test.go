package apps

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/synodsync/synod/internal/auth"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

func pages(c *testcluster.Cluster, node int, query string) subscription {
	return subscription{node: node, token: c.UserToken("reader", space), path: base + "/pull?" + query}
}

func TestAStreamOpensWithACommentAndHasAHeartbeat(t *testing.T) {
	c := start(t, 1, nil)
	var streams []*stream
	for _, overHTTP2 := range []bool{false, true} {
		s := pages(c, 0, "")
		s.overHTTP2 = overHTTP2
		streams = append(streams, subscribe(t, c, s))
	}
	for i, s := range streams {
		header := s.response.Header
		expect.Equal(t, "the head", []string{s.response.Proto, header.Get("Content-Type"), header.Get("Cache-Control"), header.Get(protocol.HeaderEpoch)},
			[]string{[]string{"HTTP/1.1", "HTTP/2.0"}[i], "text/event-stream", "no-store", must.Send(t, c.Client, 0, pulling("")).Header.Get(protocol.HeaderEpoch)})
		var names []string
		for range 3 {
			e, err := s.Next()
			expect.Must(t, err)
			names = append(names, e.Name)
		}
		expect.Equal(t, "events", names, []string{"", "page", ""})
	}
	commit := put(t, c.Client, 0, "notes/a", "{}")
	for _, s := range streams {
		expect.Equal(t, "after the heartbeat", changes(s.through(t, commit)), []string{"record a"})
	}
}

func TestAStreamResumesOnAnyNode(t *testing.T) {
	c := start(t, 4, nil)
	put(t, c.Client, 0, "notes/old", "{}")
	cursor := pull(t, c.Client, 0, "").Cursor
	expect.Equal(t, "another reader's cursor", outcome(t, user(c, "reader"), 0, pulling("cursor="+cursor)), "409 reset_required scope_changed")

	cursor = pull(t, user(c, "reader"), 0, "").Cursor
	for node := range c.Nodes() {
		missed, live := fmt.Sprint("missed", node), fmt.Sprint("live", node)
		commit := put(t, c.Client, 0, "notes/"+missed, "{}")
		// A browser repeats the first URL, so the header overrides its cursor.
		resumed := pages(c, node, "cursor=0")
		resumed.lastEventID, resumed.overHTTP2 = cursor, node%2 == 1
		s := subscribe(t, c, resumed)
		expect.Equal(t, "what it missed", changes(s.through(t, commit)), []string{"record " + missed})
		page := s.through(t, put(t, c.Client, 0, "notes/"+live, "{}"))
		expect.Equal(t, "what came live", changes(page), []string{"record " + live})
		cursor = page.Cursor
		s.close()
	}
	for node := range c.Nodes() {
		awaitWaiting(t, c, node, 0)
	}
}

func TestAStreamCarriesOnThroughAnElection(t *testing.T) {
	c := start(t, 4, nil)
	r := rolesFor(t, c, space)
	streams := []*stream{subscribe(t, c, pages(c, r.follower, "")), subscribe(t, c, pages(c, r.outsider, ""))}
	expectPage := func(entity string) {
		t.Helper()
		commit := put(t, c.Client, r.follower, "notes/"+entity, "{}")
		for _, s := range streams {
			expect.Equal(t, "changes", changes(s.through(t, commit)), []string{"record " + entity})
		}
	}
	expectPage("before")
	c.Isolate(r.leader)
	expectPage("isolated")
	c.Heal()
	expect.Must(t, c.Node(r.leader).Crash())
	expectPage("crashed")
}

func TestAStreamCarriesOnWhenItsReplicaMoves(t *testing.T) {
	c := start(t, 4, nil)
	r := rolesFor(t, c, space)
	s := subscribe(t, c, pages(c, r.outsider, ""))
	s.through(t, put(t, c.Client, r.outsider, "notes/before", "{}"))
	must.Call[any](t, c.Client, r.outsider, request{Method: "POST", Path: "/v1/cluster/nodes/" + testcluster.Name(r.leader) + "/drain"})
	eventually(t, "the node has a replica", func() bool {
		shard := must.Call[protocol.Shard](t, c.Client, r.outsider, request{Path: "/v1/cluster/spaces/" + space})
		return !shard.Moving && strings.Contains(fmt.Sprint(shard.Voters), testcluster.Name(r.outsider))
	}, true)
	expect.Equal(t, "changes", changes(s.through(t, put(t, c.Client, r.follower, "notes/after", "{}"))), []string{"record after"})
}

func TestAStreamEndsOnANodeThatIsCutOff(t *testing.T) {
	c := start(t, 4, nil)
	r := rolesFor(t, c, space)
	streams := []*stream{subscribe(t, c, pages(c, r.leader, "")), subscribe(t, c, pages(c, r.outsider, ""))}
	c.Isolate(r.leader)
	c.Isolate(r.outsider)
	for _, s := range streams {
		expect.Equal(t, "the end", s.ending(t), "503 unavailable")
	}
}

func TestAStreamEndsWhenItsTokenExpires(t *testing.T) {
	c := start(t, 1, nil)
	s := pages(c, 0, "")
	// A busy machine may use up a token's life before the stream has opened.
	for life := 2 * time.Second; ; life *= 2 {
		s.token = c.Token(auth.Identity{Actor: "reader", Spaces: []string{space}, Expires: time.Now().Add(life)})
		opened, err := s.open(t.Context(), c)
		if testcluster.Passing(err) || testcluster.Code(err) == protocol.CodeUnauthenticated {
			continue
		}
		expect.Must(t, err)
		defer opened.close()
		expect.Equal(t, "the end", opened.ending(t), "401 unauthenticated")
		return
	}
}

func TestWhatElseEndsAStream(t *testing.T) {
	team := sample(t, "team")
	c := start(t, 4, team)
	stricter := team.replacing(`not record.get("private") or `, "")
	for _, test := range []struct {
		want  string
		cause func()
	}{
		{"409 reset_required erased", func() { erase(t, c, 0) }},
		{"409 reset_required scope_changed", func() { deploy(t, c, 1, stricter) }},
		{"409 reset_required scope_changed", func() { deploy(t, c, 2, stricter.adding(`auth: {roles: '["new"]'}`)) }},
		{"403 forbidden", func() { deploy(t, c, 3, stricter.adding(`access: 'auth.actor != "reader"'`)) }},
	} {
		var streams []*stream
		for node := range c.Nodes() {
			hints := pages(c, node, "")
			hints.path = base + "/notifications"
			streams = append(streams, subscribe(t, c, pages(c, node, "")), subscribe(t, c, hints))
		}
		test.cause()
		for _, s := range streams {
			expect.Equal(t, fmt.Sprintf("the end of %s on node %d", s.path, s.node), s.ending(t), test.want)
		}
	}
}

func TestADeployThatLeavesAReaderAloneKeepsItsStream(t *testing.T) {
	team := sample(t, "team")
	c := start(t, 4, team)
	var streams []*stream
	for node := range c.Nodes() {
		streams = append(streams, subscribe(t, c, pages(c, node, "view=open_tasks")))
	}
	deploy(t, c, 0, team.replacing("minLength: 1", "minLength: 2"))
	put(t, c.Client, 0, "tasks/a", `{"title": "open"}`)
	commit := put(t, c.Client, 0, "tasks/a", `{"title": "shut", "done": true}`)
	for _, s := range streams {
		expect.Equal(t, "changes", changes(s.through(t, commit)), []string{"record a", "left a"})
	}
}

func TestAStreamsFirstErrorIsAnOrdinaryReply(t *testing.T) {
	c := start(t, 1, sample(t, "team"))
	for query, want := range map[string]string{"cursor=garbled": "400 invalid_cursor", "view=absent": "404 not_found", "limit=0": "400 invalid_request"} {
		_, err := testcluster.Retry(t.Context(), func() (*stream, error) { return pages(c, 0, query).open(t.Context(), c) })
		expect.Equal(t, query, verdict(err), want)
	}
}

func TestAStoppingNodeEndsItsStreams(t *testing.T) {
	c := start(t, 1, nil)
	s := subscribe(t, c, pages(c, 0, ""))
	expect.Must(t, c.Node(0).Stop())
	expect.Equal(t, "the end", s.ending(t), "503 unavailable")
}
