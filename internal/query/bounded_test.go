package query_test

import (
	"bytes"
	"encoding/base64"
	"strings"
	"testing"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/spacetest"
	"github.com/synodsync/synod/protocol"
)

func wantOutput(t *testing.T, c *spacetest.Client, step string, want ...string) {
	t.Helper()
	expect.Equal(t, step, c.Do(step), want)
}

// reveals reports whether text holds secret, under any number of layers of base64.
func reveals(text []byte, secret string) bool {
	if bytes.Contains(text, []byte(secret)) {
		return true
	}
	const shortest = 12
	for start := 0; start+shortest <= min(len(text), 80); start++ {
		// What comes before a byte that is not base64 is decoded all the same.
		if inner, _ := base64.RawURLEncoding.DecodeString(string(text[start:])); len(inner) >= len(secret) && bytes.Contains(inner, []byte(secret)) {
			return true
		}
	}
	inner, err := base64.RawURLEncoding.DecodeString(string(text))
	return err == nil && len(inner) > 0 && reveals(inner, secret)
}

func TestScansThatEndOnHiddenRecords(t *testing.T) {
	// The rule is costly, so that a few hundred records use up a page's work.
	const app = `app
collections:
  notes: {read: 'len([i for i in range(2000)]) > 0 and entity == "visible"'}`
	c := spacetest.NewClient(spacetest.Open(t, spacetest.Options{}))
	long := "secret" + strings.Repeat("x", 200)
	for space, name := range map[string]string{"short": "secret", "long": long} {
		c.Do("in " + space)
		wantOutput(t, c, "given push 1000 p$ create "+name+"$ a=1")
		wantOutput(t, c, "push 1000 q$ update "+name+"$ a=2", "conflict ×1000")
		wantOutput(t, c, "given push r1 create visible a=1")
		wantOutput(t, c, "repeat 1 push r2 update visible a=2", "conflict ×1")
	}
	c.Do(app)
	c.Do("as eve")

	type page struct {
		protocol.Page
		Groups []protocol.Group `json:"groups"`
		Next   string           `json:"next"`
	}
	for _, step := range []string{"pull cursor:", "pull cursor:0", "list notes after:", "conflicts after:"} {
		tokenBytes := map[string]int{}
		for _, c.Space = range []string{"short", "long"} {
			var pages []int
			for token, more := "", true; more && len(pages) < 100; {
				ask := step
				if token != "" {
					ask = strings.TrimSuffix(step, "0") + token
				}
				answer := c.Read(c.Query(ask))
				p := spacetest.Decode[page](c.Shard, answer.Body)
				pages = append(pages, len(p.Records)+len(p.Commits)+len(p.Groups))
				token, more = p.Cursor+p.Next, p.More || p.Next != ""
				if bytes.Contains(answer.Body, []byte("secret")) || reveals([]byte(token), "secret") {
					t.Fatalf("%s reveals a hidden id: %s", step, answer.Body)
				}
				if len(pages) == 1 {
					tokenBytes[c.Space] = len(token)
				}
			}
			if last := len(pages) - 1; last == 0 || pages[0] != 0 || pages[last] == 0 {
				t.Errorf("%s gave pages of %v items, want empty ones and then the visible record", step, pages)
			}
		}
		if tokenBytes["short"] != tokenBytes["long"] {
			t.Errorf("%s reveals how long a hidden id is: %v", step, tokenBytes)
		}
	}
}

// This also shows that reveals can find an id.
func TestCursorNamesOnlyRecordsThatWereShown(t *testing.T) {
	c := spacetest.NewClient(spacetest.Open(t, spacetest.Options{}))
	wantOutput(t, c, "given push p1 create first; p2 create second")
	cursor := []byte(c.Read(c.Query("pull limit:1")).Cursor)
	if got := [...]bool{reveals(cursor, "first"), reveals(cursor, "second")}; got != [...]bool{true, false} {
		t.Errorf("the cursor reveals the first and the second record: %v", got)
	}
}

func TestReplicaBehindTheCursorDoesNotAnswer(t *testing.T) {
	leader := spacetest.NewClient(spacetest.Open(t, spacetest.Options{}))
	wantOutput(t, leader, "given push p1 create a; p2 create c")
	cursor := leader.Read(leader.Query("pull limit:1")).Cursor
	wantOutput(t, leader, "given push p3 create b")
	// This cursor is still through commit 2, but its reader has seen commit 3.
	step := "pull stale cursor:" + leader.Read(leader.Query("pull limit:1 cursor:"+cursor)).Cursor

	wantOutput(t, spacetest.NewClient(spacetest.Open(t, spacetest.Options{Unfounded: true})), "pull stale", "too stale")
	follower := spacetest.NewClient(spacetest.Open(t, spacetest.Options{}))
	follower.FSM.Apply(leader.Log[0])
	wantOutput(t, follower, step, "too stale")
	follower.FSM.Apply(leader.Log[1])
	wantOutput(t, follower, step, "c@1{}", "through 2 more")
}
