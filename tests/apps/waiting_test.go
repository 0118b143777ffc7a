package apps

import (
	"fmt"
	"testing"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

// hold starts a long poll, and returns the wait for its answer.
func hold(t *testing.T, c *client, node int, query string) func() (protocol.Page, error) {
	var page protocol.Page
	answered := make(chan error, 1)
	go func() {
		var err error
		page, err = testcluster.Try[protocol.Page](t.Context(), c, node, pulling("wait=300&"+query))
		answered <- err
	}()
	return func() (protocol.Page, error) {
		err := <-answered
		return page, err
	}
}

func TestALongPollWaitsForACommitThatItMaySee(t *testing.T) {
	c := start(t, 4, sample(t, "team"))
	bob, r := user(c, "bob"), rolesFor(t, c, space)
	// With no cursor there is nothing to wait for.
	cursor := pull(t, bob, 0, "wait=300").Cursor
	for _, node := range []int{r.outsider, r.follower} {
		answer := hold(t, bob, node, "cursor="+cursor)
		awaitWaiting(t, c, node, 1)
		put(t, c.Client, r.leader, "tasks/hidden", fmt.Sprintf(`{"title": "%d", "private": true}`, node))
		commit := put(t, c.Client, r.leader, "tasks/shown", fmt.Sprintf(`{"title": "%d"}`, node))
		page, err := answer()
		expect.Must(t, err)
		expect.Equal(t, "changes", changes(page), []string{"record shown"})
		expect.Equal(t, "through", page.Through, commit)
		cursor = page.Cursor
	}

	commit := put(t, c.Client, 0, "tasks/hidden", `{"title": "again", "private": true}`)
	page := pull(t, bob, r.follower, "wait=1&cursor="+cursor)
	expect.Equal(t, "after the wait", page, protocol.Page{Records: []protocol.Record{}, Commits: []protocol.Commit{}, Cursor: page.Cursor, Through: commit})

	answer := hold(t, bob, r.outsider, "cursor="+page.Cursor)
	awaitWaiting(t, c, r.outsider, 1)
	erase(t, c, 0)
	_, err := answer()
	expect.Equal(t, "after an erase", verdict(err), "409 reset_required erased")
}

func TestNotificationsLeaveOutAReplicasOwnWrites(t *testing.T) {
	c := start(t, 4, sample(t, "team"))
	ana, r := user(c, "ana"), rolesFor(t, c, space)
	push(t, ana, 0, space, edit("laptop", 1, "old", 0, "x"))
	listen := func(node int, query string) *stream {
		return subscribe(t, c, subscription{node: node, token: c.UserToken("ana", space), path: base + "/notifications" + query})
	}
	hint := func(s *stream) string {
		e, err := s.NextNamed()
		expect.Must(t, err)
		return e.Name + " " + e.Data
	}
	all, others := listen(r.follower, ""), listen(r.outsider, "?exclude_own=phone")

	push(t, ana, 0, space, edit("phone", 1, "a", 0, "x"))
	expect.Equal(t, "the phone's write", hint(all), `changed {"commit":2}`)
	expect.Equal(t, "a write of the same value", push(t, ana, 0, space, edit("laptop", 2, "a", 1, "x"))[0].Status, protocol.StatusNoop)
	push(t, ana, 0, space, edit("laptop", 3, "a", 1, "y"))
	expect.Equal(t, "the laptop's write", []string{hint(all), hint(others)}, []string{`changed {"commit":4}`, `changed {"commit":4}`})

	expect.Equal(t, "a pull has the phone's own", changes(pull(t, ana, 0, "cursor=0&view=open_tasks&exclude_own=phone")), []string{"record old", "record a", "record a"})
}

func TestStaleReadsNeedNoQuorumAndNeverGoBack(t *testing.T) {
	c := start(t, 3, nil)
	r := rolesFor(t, c, space)
	put(t, c.Client, r.leader, "notes/a", `{"n": 1}`)
	old := pull(t, c.Client, r.follower, "")
	// A linearizable read may have been forwarded.
	eventually(t, "the follower's own state", func() int64 { return pull(t, c.Client, r.follower, "consistency=stale").Through }, 1)
	c.Isolate(r.follower)
	put(t, c.Client, r.leader, "notes/a", `{"n": 2}`)

	expect.Equal(t, "the stale record", must.Call[protocol.Record](t, c.Client, r.follower, request{Path: base + "/records/notes/a?consistency=stale"}), old.Records[0])
	expect.Equal(t, "the stale page", pull(t, c.Client, r.follower, "consistency=stale"), old)
	ahead := pulling("consistency=stale&cursor=" + pull(t, c.Client, r.leader, "").Cursor)
	reply, err := c.Send(t.Context(), r.follower, ahead)
	expect.Must(t, err)
	expect.Equal(t, "a cursor that is ahead", verdict(reply.Decode(new(any))), "503 unavailable")
	c.Heal()
	expect.Equal(t, "through, once healed", must.Call[protocol.Page](t, c.Client, r.follower, ahead).Through, 2)
}
