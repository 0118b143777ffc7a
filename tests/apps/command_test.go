package apps

import (
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/internal/cluster"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

// player is the space that the sample game opens to ana.
const player = "player-ana"

func buying(key string, quantity int) request {
	return commanding(player, "shop/purchase", key, fmt.Sprintf(`{"offer": "potion_pack", "quantity": %d}`, quantity))
}

func atOnce[T any](count int, do func(i int) T) []T {
	results := make([]T, count)
	var running sync.WaitGroup
	for i := range results {
		running.Go(func() { results[i] = do(i) })
	}
	running.Wait()
	return results
}

func tally(texts []string) map[string]int {
	counts := map[string]int{}
	for _, text := range texts {
		counts[text]++
	}
	return counts
}

func snapshot(t *testing.T, c *client, node int, space, capability string) string {
	t.Helper()
	return string(must.Call[protocol.Projection](t, c, node, request{Path: testcluster.SpacePath(space, "projections", capability)}).Snapshot)
}

func wallet(revision, gold int) string {
	return fmt.Sprintf(`{"revision":%d,"balances":[{"currency":"gems","amount":300},{"currency":"gold","amount":%d}]}`, revision, gold)
}

func TestAHundredPurchasesWithMoneyForOne(t *testing.T) {
	c := start(t, 3, sample(t, "game"))
	ana := user(c, "ana")
	verdicts := atOnce(100, func(i int) string { return outcome(t, ana, i%3, buying(fmt.Sprint(i), 6)) })
	expect.Equal(t, "verdicts", tally(verdicts), map[string]int{"ok": 1, "422 insufficient_funds": 99})
	expect.Equal(t, "the wallet", snapshot(t, ana, 0, player, "economy"), wallet(1, 400))
	expect.Must(t, c.Verify(t.Context(), 0))
}

func TestOneKeyAHundredTimes(t *testing.T) {
	c := start(t, 3, sample(t, "game"))
	ana := user(c, "ana")
	bodies := atOnce(100, func(i int) string {
		body, err := testcluster.Try[jsontext.Value](t.Context(), ana, i%3, buying("key", 1))
		return string(body) + verdict(err)
	})
	replay := string(must.Send(t, ana, 0, buying("key", 1)).Body)
	expect.Contains(t, replay, `"replayed":true`, wallet(1, 900))
	replay = strings.TrimSpace(replay) + "ok"
	counts := tally(bodies)
	// An election may lose the one reply that was not a replay.
	if first := counts[strings.Replace(replay, `"replayed":true`, `"replayed":false`, 1)]; first > 1 || first+counts[replay] != 100 {
		t.Errorf("the replies are %v", counts)
	}
	expect.Equal(t, "the wallet", snapshot(t, ana, 0, player, "economy"), wallet(1, 900))
}

func TestAReplayOutlastsEverythingButEviction(t *testing.T) {
	const envelopes = 60
	c := startWith(t, testcluster.Options{
		Shards: 1, LogLevel: slog.LevelDebug,
		Configure: func(_ int, config *cluster.Config) { config.LogBytes = 2 << 10 },
	}, sample(t, "game").adding(fmt.Sprintf("retention: {envelopes: %d}", envelopes)))
	ana, late := user(c, "ana"), c.Node(2)
	expect.Must(t, late.Crash())
	original := must.Call[protocol.Envelope](t, ana, 0, buying("first", 1))
	original.Replayed = true
	expect.Equal(t, "too dear", outcome(t, ana, 0, buying("refused", 10)), "422 insufficient_funds")
	wantReplay := func(when string, node int) {
		t.Helper()
		expect.Equal(t, when, must.Call[protocol.Envelope](t, ana, node, buying("first", 1)), original)
		expect.Equal(t, when, outcome(t, ana, node, buying("refused", 10)), "422 insufficient_funds")
	}
	grant := func(node int, key string) {
		must.Call[any](t, c.Client, node, commanding(player, "player/grant", key, `{"grant": {"currencies": {"gold": 1000}}}`))
	}
	for i := range envelopes / 2 {
		grant(i%2, fmt.Sprint("grant-", i))
	}
	wantReplay("after later commands", 1)

	for _, node := range c.Nodes()[:2] {
		must.AwaitTrim(t, node, envelopes/4)
	}
	expect.Must(t, late.Start())
	must.AwaitLog(t, &late.Log, `"installed a snapshot" shard=0`, 1)
	// The first node misses a commit, so only the one with the snapshot can lead next.
	expect.Must(t, c.Node(0).Crash())
	grant(late.Index, "missed")
	expect.Must(t, c.Node(1).Crash(), c.Node(0).Start())
	wantReplay("after a snapshot install and a new leader", late.Index)

	expect.Must(t, c.Node(0).PowerOff(), late.PowerOff(), c.StartAll())
	wantReplay("after a full restart", 1)

	for i := range envelopes {
		grant(i%3, fmt.Sprint("evict-", i))
	}
	before := snapshot(t, ana, 0, player, "economy")
	for key, quantity := range map[string]int{"first": 1, "refused": 10} {
		reply := must.Send(t, ana, 0, buying(key, quantity))
		expect.Equal(t, key, reply.Status, http.StatusGone)
		expect.Contains(t, string(reply.Body), `"receipt_pruned"`, fmt.Sprintf(`"succeeded":%t`, key == "first"))
	}
	expect.Equal(t, "the wallet", snapshot(t, ana, 0, player, "economy"), before)
	expect.Must(t, c.Verify(t.Context(), 0))
}

func TestWhatACommandsKeyMeans(t *testing.T) {
	c := start(t, 1, sample(t, "game"))
	ana := user(c, "ana")
	must.Call[any](t, ana, 0, buying("key", 1))
	track := commanding(player, "engagement/track", "tracked", `{"event": "opened_shop"}`)
	for _, test := range []struct {
		name string
		as   *client
		request
		want string
	}{
		{"another spelling", ana, commanding(player, "shop/purchase", "key", `{ "quantity":1.0, "offer":"potion_pack" }`), "ok"},
		{"another intent", ana, buying("key", 2), "409 identity_reused"},
		{"another actor", c.Client, buying("key", 1), "409 identity_reused"},
		{"a key is looked up first", ana, commanding(player, "shop/steal", "key", "{}"), "409 identity_reused"},
		{"another's space", user(c, "bob"), buying("key", 1), "403 forbidden"},
		{"no key", ana, request{Method: http.MethodPost, Path: buying("", 1).Path, Body: `{"offer": "potion_pack"}`}, "400 idempotency_key_required"},
		{"no such command", ana, commanding(player, "shop/steal", "unused", "{}"), "404 unknown_command"},
		{"a bad intent", ana, buying("unused", -1), "400 invalid_request"},
		{"for servers", ana, commanding(player, "player/grant", "unused", `{"grant": {"currencies": {"gold": 1}}}`), "403 forbidden"},
		{"those stored nothing", ana, buying("unused", 1), "ok"},
		{"not idempotent, with a key", ana, track, "ok"},
		{"the same again", ana, track, "ok"},
	} {
		expect.Equal(t, test.name, outcome(t, test.as, 0, test.request), test.want)
	}
	expect.Equal(t, "the wallet", snapshot(t, ana, 0, player, "economy"), wallet(2, 800))
	expect.Contains(t, snapshot(t, ana, 0, player, "engagement"), `"count":1`)

	// These cannot be repeated after an unknown outcome, which one node never has.
	track.Header = nil
	for range 2 {
		must.Call[any](t, ana, 0, track)
	}
	expect.Contains(t, snapshot(t, ana, 0, player, "engagement"), `"count":3`)
}
