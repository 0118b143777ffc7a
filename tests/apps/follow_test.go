package apps

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

var seedFlag = flag.Uint64("seed", 0, "the seed of the random test; 0 picks one")

// lastTask is written after all others, and every reader sees it.
const lastTask = "last"

// reader follows the cursor as a client does, on another node at each request.
type reader struct {
	actor, view string
	limit       int
	stale, live bool
	random      *rand.Rand

	cursor string
	// versions outlasts the records that have gone.
	versions map[string]int64
	records  map[string]protocol.Record
	done     bool
}

func newReader(random *rand.Rand, live bool) *reader {
	r := &reader{
		actor: pick(random, "ana", "bob"), view: pick(random, "", "", "open_tasks", "tasks_of&param.owner=ana"),
		limit: pick(random, 1, 3, 10, 1000), stale: pick(random, true, false), live: live, random: fork(random),
	}
	r.reset()
	return r
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func fork(random *rand.Rand) *rand.Rand { return rand.New(rand.NewPCG(random.Uint64(), 0)) }

func (r *reader) String() string {
	return fmt.Sprintf("%s with %s, live %t", r.actor, r.query(), r.live)
}

func (r *reader) query() string {
	query := fmt.Sprintf("limit=%d&view=%s", r.limit, r.view)
	if r.stale {
		query += "&consistency=stale"
	}
	return query
}

func (r *reader) reset() {
	r.cursor, r.versions, r.records = "", map[string]int64{}, map[string]protocol.Record{}
}

func (r *reader) follow(ctx context.Context, c *testcluster.Cluster) error {
	for !r.done {
		_, err := testcluster.Retry(ctx, func() (any, error) { return nil, r.visit(ctx, c, r.random.IntN(len(c.Nodes()))) })
		if testcluster.Code(err) == protocol.CodeResetRequired {
			r.reset()
		} else if err != nil {
			return fmt.Errorf("%s: %w", r, err)
		}
	}
	return nil
}

// visit takes a few pages from one node.
func (r *reader) visit(ctx context.Context, c *testcluster.Cluster, node int) error {
	if !r.live {
		page, err := testcluster.Call[protocol.Page](ctx, user(c, r.actor), node, pulling(r.query()+"&wait=1&cursor="+r.cursor))
		if err != nil {
			return err
		}
		return r.take(page)
	}
	s, err := subscription{node: node, token: c.UserToken(r.actor, space), path: base + "/pull?" + r.query(), lastEventID: r.cursor}.open(ctx, c)
	if err != nil {
		return err
	}
	defer s.close()
	for left := 1 + r.random.IntN(30); left > 0 && err == nil && !r.done; left-- {
		var page protocol.Page
		if page, err = s.NextPage(); err == nil {
			err = r.take(page)
		}
	}
	return err
}

func (r *reader) take(page protocol.Page) error {
	if len(page.Records)+len(page.Commits) > r.limit {
		return fmt.Errorf("a page passes its limit: %+v", page)
	}
	for _, record := range page.Records {
		r.keep(record.Entity, record.Version, &record)
	}
	for _, commit := range page.Commits {
		for _, change := range commit.Changes {
			if change.Record != nil {
				r.keep(change.Record.Entity, change.Record.Version, change.Record)
			} else if change.Entity != "" {
				r.keep(change.Entity, change.Version, nil)
			}
		}
	}
	r.cursor, r.done = page.Cursor, r.versions[lastTask] > 0 && !page.More
	return nil
}

func (r *reader) keep(entity string, version int64, record *protocol.Record) {
	if version <= r.versions[entity] {
		return
	}
	r.versions[entity] = version
	if delete(r.records, entity); record != nil {
		r.records[entity] = *record
	}
}

// sees restates the app's last read rule, and its views.
func (r *reader) sees(record protocol.Record) bool {
	is := func(field, value string) bool { return string(record.Fields[field]) == value }
	return (!is("secret", "true") || is("owner", `"`+r.actor+`"`)) &&
		(r.view != "open_tasks" || !is("done", "true")) &&
		(!strings.HasPrefix(r.view, "tasks_of") || is("owner", `"ana"`))
}

func writeAtRandom(ctx context.Context, c *testcluster.Cluster, random *rand.Rand, count int) error {
	routes := fork(random)
	for range count {
		write := putting(fmt.Sprint("tasks/", random.IntN(25)), fmt.Sprintf(`{"title": "%d", "owner": %q, "private": %t, "secret": %t, "done": %t}`,
			random.Int(), pick(random, "ana", "bob"), pick(random, true, false), pick(random, true, false), pick(random, true, false)))
		if random.IntN(5) == 0 {
			write.Method, write.Body = http.MethodDelete, nil
		}
		_, err := testcluster.Retry(ctx, func() (any, error) {
			return testcluster.Call[any](ctx, c.Client, routes.IntN(len(c.Nodes())), write)
		})
		if code := testcluster.Code(err); err != nil && code != protocol.CodeEntityNotFound && code != protocol.CodeEntityDeleted {
			return err
		}
	}
	return nil
}

func TestReadersEndWithExactlyWhatTheyMaySee(t *testing.T) {
	const writers, writesEach = 4, 15
	team := sample(t, "team")
	c := start(t, 4, team)
	seed := *seedFlag
	if seed == 0 {
		seed = rand.Uint64()
	}
	t.Logf("to draw the same writes, readers and faults again, add -seed=%d", seed)
	random := rand.New(rand.NewPCG(seed, 0))

	events := []func(){
		func() { deploy(t, c, random.IntN(4), team.replacing(`"private"`, `"secret"`)) },
		func() { must.Call[any](t, c.Client, 0, pruning(max(1, pull(t, c.Client, 0, "").Through))) },
		func() { leader := c.Node(rolesFor(t, c, space).leader); expect.Must(t, leader.Crash(), leader.Start()) },
		func() { node := pick(random, c.Nodes()...); expect.Must(t, node.PowerOff(), node.Start()) },
		func() { node := pick(random, c.Nodes()...); expect.Must(t, node.Stop(), node.Start()) },
	}
	random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })

	var readers []*reader
	var reading sync.WaitGroup
	failures := make(chan error, 100)
	// In the last round nothing resets the readers, or hides what they missed.
	for _, event := range append(events, func() {}) {
		var writing sync.WaitGroup
		for range writers {
			own := fork(random)
			writing.Go(func() { failures <- writeAtRandom(t.Context(), c, own, writesEach) })
		}
		for _, live := range []bool{false, true} {
			r := newReader(random, live)
			readers = append(readers, r)
			reading.Go(func() { failures <- r.follow(t.Context(), c) })
		}
		event()
		writing.Wait()
	}
	put(t, c.Client, 0, "tasks/"+lastTask, `{"title": "last", "owner": "ana"}`)
	reading.Wait()
	close(failures)
	var err error
	for failure := range failures {
		err = errors.Join(err, failure)
	}
	expect.Must(t, err)

	all := must.Call[protocol.Records](t, c.Client, 0, request{Path: base + "/records/tasks"}).Records
	for _, r := range readers {
		want := map[string]protocol.Record{}
		for _, record := range all {
			if r.sees(record) {
				want[record.Entity] = record
			}
		}
		expect.Equal(t, r.String(), r.records, want)
	}
	expect.Must(t, c.Verify(t.Context(), 0))
}
