package query_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/synodsync/synod/internal/spacetest"
	"github.com/synodsync/synod/protocol"
)

var seeds = flag.Int("seeds", 20, "how many random histories to try")

// A seed is in its subtest's name, so -run replays it.
func TestFollowersEndWithWhatTheyMaySee(t *testing.T) {
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			c := spacetest.NewClient(spacetest.Open(t, spacetest.Options{CacheBytes: 1 << 20, HoldBytes: 1 << 20}))
			workload := spacetest.NewWorkload(c, random)
			workload.Spaces = []string{c.Space}
			followers := make([]*follower, 6)
			for range 300 {
				c.Do(workload.Next())
				i := random.IntN(len(followers))
				if followers[i] == nil || random.IntN(25) == 0 {
					followers[i] = newFollower(t, c, random)
				}
				for more := true; more && random.IntN(5) > 0; {
					more = followers[i].page(1 + random.IntN(6))
				}
			}
			for _, f := range followers {
				for pages := 0; f.page(1 + random.IntN(20)); pages++ {
					if pages > 1000 {
						t.Fatal("the feed does not end")
					}
				}
			}
		})
	}
}

// follower is a client that keeps the highest version of each record.
type follower struct {
	t      *testing.T
	client *spacetest.Client
	actor  string
	// a, if set, is the parameter of the view that it follows.
	a      string
	cursor string
	// records has no fields for one that was deleted or has left.
	records map[string]protocol.Record
	commit  int64
}

func newFollower(t *testing.T, c *spacetest.Client, random *rand.Rand) *follower {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	return &follower{
		t: t, client: c, actor: pick("ana", "bob", "eve", "root"), a: pick("", "", "0", "1"), cursor: pick("", "", "0"),
		records: map[string]protocol.Record{},
	}
}

func (f *follower) String() string { return fmt.Sprintf("%s with a=%q", f.actor, f.a) }

// page takes one page. If that is the last, it checks the follower's copy.
func (f *follower) page(limit int) (more bool) {
	c := f.client
	if c.Do("as " + f.actor); f.actor == "root" {
		c.Do("as root admin")
	}
	step := fmt.Sprintf("pull limit:%d cursor:%s", limit, f.cursor)
	if f.a != "" {
		step += " view:by_a param.a:" + f.a
	}
	answer := c.Read(c.Query(step))
	if answer.Failed() {
		if problem := spacetest.Decode[protocol.Problem](c.Shard, answer.Body); problem.Code != protocol.CodeResetRequired || f.cursor == "" {
			f.t.Fatalf("%v: %v", f, &problem)
		}
		f.cursor, f.commit, f.records = "", 0, map[string]protocol.Record{}
		return true
	}
	page := spacetest.Decode[protocol.Page](c.Shard, answer.Body)
	if len(page.Records)+len(page.Commits) > limit {
		f.t.Fatalf("%v: a page has more than %d items: %s", f, limit, answer.Body)
	}
	f.take(page)
	if f.cursor = page.Cursor; !page.More {
		f.check()
	}
	return page.More
}

func (f *follower) take(page protocol.Page) {
	now := f.everything()
	for _, record := range page.Records {
		f.keep(record, now)
	}
	for _, commit := range page.Commits {
		if commit.Commit <= f.commit || commit.Commit > page.Through {
			f.t.Fatalf("%v: commit %d came after %d, in a page through %d", f, commit.Commit, f.commit, page.Through)
		}
		f.commit = commit.Commit
		for _, change := range commit.Changes {
			switch change.Kind {
			case protocol.ChangeRecord:
				f.keep(*change.Record, now)
			case protocol.ChangeDeleted, protocol.ChangeLeft:
				f.keep(protocol.Record{Collection: change.Collection, Entity: change.Entity, Version: change.Version}, nil)
			case protocol.ChangeConflict:
				if current, live := now[change.Group.Collection+"/"+change.Group.Entity]; f.a != "" || live && !f.mayRead(current) {
					f.t.Fatalf("%v was sent the conflict %+v", f, change.Group)
				}
			}
		}
	}
	f.commit = max(f.commit, page.Through)
}

func (f *follower) keep(record protocol.Record, now map[string]protocol.Record) {
	key := record.Collection + "/" + record.Entity
	if current, live := now[key]; record.Fields != nil && (!f.sees(record) || live && !f.mayRead(current)) {
		f.t.Fatalf("%v was sent %+v, which is now %+v", f, record, current)
	}
	if record.Version > f.records[key].Version {
		f.records[key] = record
	}
}

// everything lists the live records, by a route that has no cursor and no rule.
func (f *follower) everything() map[string]protocol.Record {
	c, records := f.client, map[string]protocol.Record{}
	c.Do("as root admin")
	for _, collection := range []string{"notes", "tasks"} {
		for _, record := range spacetest.Decode[protocol.Records](c.Shard, c.Read(c.Query("list "+collection)).Body).Records {
			records[collection+"/"+record.Entity] = record
		}
	}
	return records
}

// mayRead says in Go what the app's read rules say.
func (f *follower) mayRead(record protocol.Record) bool {
	reads := func(rule string) bool {
		return strings.Contains(f.client.Spaces.Running().App.Texts()["app.yaml"], "notes: {read: '"+rule)
	}
	switch owner := string(record.Fields["owner"]); {
	case f.actor == "root":
		return true
	case record.Collection == "tasks" || reads(spacetest.ReadOwn):
		return owner == "" || owner == "null" || owner == `"`+f.actor+`"`
	default:
		return reads(spacetest.ReadAll) || string(record.Fields["a"]) != "1"
	}
}

func (f *follower) sees(record protocol.Record) bool {
	return f.mayRead(record) && (f.a == "" || record.Collection == "notes" && string(record.Fields["a"]) == f.a)
}

func (f *follower) check() {
	got, want := map[string]protocol.Record{}, map[string]protocol.Record{}
	for key, record := range f.records {
		if record.Fields != nil {
			got[key] = record
		}
	}
	for key, record := range f.everything() {
		if f.sees(record) {
			want[key] = record
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		f.t.Fatalf("%v at commit %d (-want +got):\n%s", f, f.commit, diff)
	}
}
