package tests

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

const answerWithin = 10 * time.Second

// doomed is a request to a node that cannot reach a majority.
type doomed struct {
	reply testcluster.Reply
	err   error
	took  time.Duration
}

func sendDoomed(t *testing.T, sending *sync.WaitGroup, c *testcluster.Client, node int, request testcluster.Request) *doomed {
	d := new(doomed)
	sending.Go(func() {
		start := time.Now()
		d.reply, d.err = c.Send(t.Context(), node, request)
		d.took = time.Since(start)
	})
	return d
}

// code checks what every such reply must be, and returns its code.
func (d *doomed) code(t *testing.T) protocol.Code {
	t.Helper()
	expect.Must(t, d.err)
	code := testcluster.Code(d.reply.Problem())
	switch {
	case d.took > answerWithin:
		t.Errorf("the answer took %s", d.took)
	case code == protocol.CodeUnavailable:
		expect.Equal(t, "Retry-After", d.reply.Header.Get("Retry-After"), "1")
	case code != protocol.CodeOutcomeUnknown:
		t.Errorf("got %d %s, want 503 or 504", d.reply.Status, d.reply.Body)
	}
	return code
}

func pushOf(m protocol.Mutation) testcluster.Request {
	return testcluster.Request{Method: http.MethodPost, Path: "/v1/spaces/s/push", Body: protocol.Push{Mutations: []protocol.Mutation{m}}}
}

func putOf(entity string) testcluster.Request {
	return testcluster.Request{Method: http.MethodPut, Path: testcluster.SpacePath("s", "records", "notes", entity), Body: `{"title":"put"}`}
}

// effects counts the commits that wrote each record.
func effects(t *testing.T, c *testcluster.Client, node int) map[string]int {
	t.Helper()
	counts := map[string]int{}
	for _, commit := range commits(t, c, node, "s") {
		for _, change := range commit.Changes {
			if change.Kind == protocol.ChangeRecord {
				counts[change.Record.Entity]++
			}
		}
	}
	return counts
}

func awaitNoLeader(t *testing.T, c *testcluster.Client, node int) {
	t.Helper()
	must.Await(t, func() error {
		shard, err := c.Locate(t.Context(), node, "s")
		if err == nil && shard.Leader != "" {
			err = fmt.Errorf("%s still names %s", testcluster.Name(node), shard.Leader)
		}
		return err
	})
}

func TestANodeCutOffAcknowledgesNothingAndServesNoStaleRead(t *testing.T) {
	t.Parallel()
	for role, offset := range map[string]int{"leader": 0, "follower": 1} {
		t.Run(role, func(t *testing.T) {
			t.Parallel()
			c := testcluster.Start(t, testcluster.Options{Shards: 1})
			lone := (must.Leader(t, c.Client, "s") + offset) % 3
			other := (lone + 1) % 3
			apply(t, c.Client, lone, "s", newNote("n", "old"))
			expect.Must(t, c.Verify(t.Context(), lone))

			var sending sync.WaitGroup
			defer sending.Wait()
			ask := func(request testcluster.Request) *doomed { return sendDoomed(t, &sending, c.Client, lone, request) }
			read := testcluster.Request{Path: "/v1/spaces/s/records/notes/n"}
			c.Isolate(lone)
			early := map[string]*doomed{"pushed": ask(pushOf(newNote("pushed", "early"))), "put": ask(putOf("put"))}
			unavailable := []*doomed{ask(read)}
			apply(t, c.Client, other, "s", retitle("n", "new"))
			unavailable = append(unavailable, ask(read), ask(testcluster.Request{Path: "/v1/spaces/s/pull"}))
			awaitNoLeader(t, c.Client, lone)
			unavailable = append(unavailable, ask(pushOf(newNote("late", "late"))), ask(putOf("late")))

			stale := must.Call[protocol.Record](t, c.Client, lone, testcluster.Request{Path: read.Path + "?consistency=stale"})
			expect.Equal(t, "a read that asks for stale data", string(stale.Fields["title"]), `"old"`)
			must.Call[any](t, c.Client, lone, testcluster.Request{Path: "/healthz"})
			sending.Wait()
			for _, d := range unavailable {
				expect.Equal(t, "the code", d.code(t), protocol.CodeUnavailable)
			}

			c.Heal()
			wantTitle(t, c.Client, lone, "s", "n", "new")
			expect.Must(t, c.Verify(t.Context(), lone))
			written := effects(t, c.Client, lone)
			expect.Equal(t, "effects of the late writes", written["late"], 0)
			for entity, d := range early {
				if code := d.code(t); written[entity] > 1 || written[entity] == 1 && code != protocol.CodeOutcomeUnknown {
					t.Errorf("%q was answered %s, and applied %d times", entity, code, written[entity])
				}
			}
		})
	}
}

// The leader hears a forwarded write and commits it, but its reply is lost.
func TestALostReplyIsUnknownAndItsRetryHasOneEffect(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Shards: 1})
	// After an election at the wrong moment, the reply is not lost. Then it starts over.
	for round := 0; ; round++ {
		leader := must.Leader(t, c.Client, "s")
		gateway, other, entity := (leader+1)%3, (leader+2)%3, fmt.Sprint("n", round)
		apply(t, c.Client, gateway, "s", newNote(entity+" connects", "x"))

		var sending sync.WaitGroup
		c.CutOneWay(leader, gateway)
		pushed := sendDoomed(t, &sending, c.Client, gateway, pushOf(newNote(entity, "once")))
		put := sendDoomed(t, &sending, c.Client, gateway, putOf(entity+" put"))
		sending.Wait()
		written := effects(t, c.Client, other)
		c.Heal()
		if pushed.reply.Status == http.StatusOK || put.reply.Status == http.StatusOK || written[entity] == 0 || written[entity+" put"] == 0 {
			if round == 5 {
				t.Fatal("no reply was ever lost")
			}
			continue
		}

		expect.Equal(t, "the push's code", pushed.code(t), protocol.CodeOutcomeUnknown)
		expect.Equal(t, "the plain write's code", put.code(t), protocol.CodeOutcomeUnknown)
		expect.Must(t, c.Node(leader).Crash())
		expect.Equal(t, "replayed", apply(t, c.Client, gateway, "s", newNote(entity, "once")).Replayed, true)
		written = effects(t, c.Client, gateway)
		expect.Equal(t, "effects", []int{written[entity], written[entity+" put"]}, []int{1, 1})
		return
	}
}

func TestReplicasAgreeAfterABusyLeaderIsCutOff(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Shards: 1})
	load := startLoad(t, c.Client, "s")
	for range 3 {
		load.awaitProgress(t)
		deposed := must.Leader(t, c.Client, "s")
		c.Isolate(deposed)
		awaitNoLeader(t, c.Client, deposed)
		must.Leader(t, c.Client, "s")
		c.Heal()
	}
	load.wantExactlyOnce(t)
}

func TestAFollowerOnASlowLinkServesNoStaleRead(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Shards: 1})
	leader := must.Leader(t, c.Client, "s")
	slow := (leader + 1) % 3
	c.Delay(leader, slow, 150*time.Millisecond)
	for i := range 5 {
		entity := fmt.Sprint("n", i)
		apply(t, c.Client, leader, "s", newNote(entity, "new"))
		wantTitle(t, c.Client, slow, "s", entity, "new")
	}
}
