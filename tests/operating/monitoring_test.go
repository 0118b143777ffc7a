package operating

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/synodsync/synod/internal/auth"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

func scrape(t *testing.T, c *testcluster.Client, node int) string {
	t.Helper()
	reply, err := c.As("").Send(t.Context(), node, testcluster.Request{Path: "/metrics"})
	expect.Must(t, err)
	same(t, "the status of /metrics", http.StatusOK, reply.Status)
	return string(reply.Body)
}

// metric returns the value of a series, given with its labels, or -1.
func metric(t *testing.T, c *testcluster.Client, node int, series string) float64 {
	t.Helper()
	for line := range strings.Lines(scrape(t, c, node)) {
		if text, ok := strings.CutPrefix(line, series+" "); ok {
			value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
			expect.Must(t, err)
			return value
		}
	}
	return -1
}

func awaitMetric(t *testing.T, c *testcluster.Client, node int, series string, enough func(float64) bool) {
	t.Helper()
	must.Await(t, func() error {
		if value := metric(t, c, node, series); value < 0 || !enough(value) {
			return fmt.Errorf("%s is %v on %s", series, value, testcluster.Name(node))
		}
		return nil
	})
}

func TestMetricsMoveAndNameNoSpace(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Nodes: 1, Shards: 1})
	const secret, route = "confidential", `route="/v1/spaces/{space}/records/{collection}/{entity}"`
	must.Call[protocol.Result](t, c.Client, 0, put(secret, secret, 32))
	refused(t, c.Client, 0, get(secret, "records", secret, secret), protocol.CodeNotFound)
	refused(t, c.Client, 0, get(secret, secret), protocol.CodeNotFound)
	follow(t, c.Client, 0, secret)
	addNode(t, c)

	positive := func(v float64) bool { return v > 0 }
	for _, series := range []string{
		`synod_requests_total{` + route + `,status="200"}`, `synod_requests_total{` + route + `,status="404"}`,
		`synod_request_duration_seconds_count{` + route + `}`, "synod_log_sync_duration_seconds_count",
		"synod_elections_won_total", "synod_moves_finished_total", "synod_streams", "synod_ready", "synod_logic_version",
		"synod_disk_free_bytes", `synod_shard_applied_index{shard="0"}`, `synod_shard_has_leader{shard="-1"}`,
	} {
		awaitMetric(t, c.Client, 0, series, positive)
	}
	awaitMetric(t, c.Client, 1, "synod_snapshots_installed_total", positive)
	addNode(t, c)
	awaitSettled(t, c.Client, 0, 1, 2)
	expect.Must(t, c.Node(2).Stop())
	must.Call[protocol.Result](t, c.Client, 0, put(secret, "missed", 32))
	leader := must.Leader(t, c.Client, secret)
	awaitMetric(t, c.Client, leader, `synod_shard_lag_entries{shard="0"}`, positive)
	awaitMetric(t, c.Client, 0, "synod_nodes_dead", positive)

	text := scrape(t, c.Client, 0)
	if strings.Contains(text+c.Logs(), secret) {
		t.Errorf("the metrics or the logs name a space:\n%s", text)
	}
	manual, err := os.ReadFile("../../docs/metrics.md")
	expect.Must(t, err)
	same(t, "the metrics in the manual", found(`# TYPE (synod_\w+)`, text), found("(?m)^\\| `(synod_\\w+)", string(manual)))
}

func found(pattern, text string) (matches []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		matches = append(matches, match[1])
	}
	return slices.Compact(slices.Sorted(slices.Values(matches)))
}

func TestLogsAreQuietWhenAllIsWell(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Configure: calm})
	awaitEven(t, c.Client, 0, 1, 2)
	var before []int
	for _, node := range c.Nodes() {
		before = append(before, len(node.Log.String()))
	}
	strictLoad(t, c.Client, 0, 1, 2).finish(0)
	refused(t, c.As("nonsense"), 0, get(spaces[0], "pull"), protocol.CodeUnauthenticated)
	for i, node := range c.Nodes() {
		// On a busy machine, gossip may doubt a node, and a first leader may be late.
		messages := slices.DeleteFunc(found(`msg=(".*?"|\S+)`, node.Log.String()[before[i]:]), func(message string) bool {
			return message == `"a node came or went"` || message == "leading"
		})
		if len(messages) > 0 {
			t.Errorf("%s logged %v", node.Name, messages)
		}
	}
}

func TestMayOpensOnlyItsPartAndProfilesNeedAnAdmin(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Nodes: 1, Shards: 1})
	requests := []testcluster.Request{
		{Path: "/v1/backup"}, {Path: "/v1/app"}, {Path: "/v1/cluster"}, {Path: "/v1/debug/pprof/heap"},
		{Method: http.MethodPost, Path: "/v1/restore"}, drain(0), get(spaces[0], "pull"),
	}
	const no = http.StatusForbidden
	for _, test := range []struct {
		id   auth.Identity
		want []int
	}{
		{auth.Identity{Admin: true}, []int{200, 200, 200, 200, 400, 409, 200}},
		{auth.Identity{May: []string{"backup"}}, []int{200, no, no, no, no, no, no}},
		{auth.Identity{May: []string{"deploy"}}, []int{no, 200, no, no, no, no, no}},
		{auth.Identity{May: []string{"status"}}, []int{no, no, 200, no, no, no, no}},
		{auth.Identity{Spaces: []string{"*"}}, []int{no, no, no, no, no, no, 200}},
	} {
		test.id.Actor = "operator"
		var got []int
		for _, request := range requests {
			reply, err := c.As(c.Token(test.id)).Send(t.Context(), 0, request)
			expect.Must(t, err)
			got = append(got, reply.Status)
		}
		same(t, fmt.Sprintf("statuses for %+v", test.id), test.want, got)
	}
	refused(t, c.As(""), 0, requests[3], protocol.CodeUnauthenticated)
}
