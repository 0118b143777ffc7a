package apps

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/synodsync/synod/internal/app"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

const samples = "../../examples/apps/"

// files is an app's texts by path.
type files map[string]string

func sample(t *testing.T, name string) files {
	t.Helper()
	texts, err := app.Read(samples + name)
	expect.Must(t, err)
	return texts
}

func manifest(text string) files { return files{"app.yaml": text} }

// adding returns the app with more lines in app.yaml.
func (f files) adding(lines string) files {
	changed := maps.Clone(f)
	changed["app.yaml"] += lines + "\n"
	return changed
}

// replacing returns the app with a text replaced in all its files.
func (f files) replacing(old, replacement string) files {
	changed := files{}
	for name, text := range f {
		changed[name] = strings.ReplaceAll(text, old, replacement)
	}
	return changed
}

// start runs the test in parallel, on a cluster of one shard with the app, if any.
// Of four nodes, one holds no replica.
func start(t *testing.T, nodes int, app files) *testcluster.Cluster {
	t.Helper()
	return startWith(t, testcluster.Options{Nodes: nodes, Shards: 1}, app)
}

func startWith(t *testing.T, options testcluster.Options, app files) *testcluster.Cluster {
	t.Helper()
	t.Parallel()
	c := testcluster.Start(t, options)
	if app != nil {
		deploy(t, c, 0, app)
	}
	return c
}

func deploy(t *testing.T, c *testcluster.Cluster, node int, app files) int64 {
	t.Helper()
	version, err := c.Deploy(t.Context(), node, app)
	expect.Must(t, err)
	return version
}

// roles says which node is what to a space's shard. outsider is -1 if all vote.
type roles struct{ leader, follower, outsider int }

func rolesFor(t *testing.T, c *testcluster.Cluster, space string) roles {
	t.Helper()
	leader := must.Leader(t, c.Client, space)
	shard := must.Call[protocol.Shard](t, c.Client, leader, request{Path: "/v1/cluster/spaces/" + space})
	r := roles{leader, -1, -1}
	for _, node := range c.Nodes() {
		if !slices.Contains(shard.Voters, node.Name) {
			r.outsider = node.Index
		} else if node.Index != leader {
			r.follower = node.Index
		}
	}
	return r
}

func setClocks(c *testcluster.Cluster, offset time.Duration) {
	for _, node := range c.Nodes() {
		node.SetClock(offset)
	}
}

var streamsGauge = regexp.MustCompile(`(?m)^synod_streams (\d+)$`)

// awaitWaiting waits until a node has this many streams and long polls open.
func awaitWaiting(t *testing.T, c *testcluster.Cluster, node, count int) {
	t.Helper()
	eventually(t, "open streams", func() string {
		return string(streamsGauge.FindSubmatch(must.Send(t, c.Client, node, request{Path: "/metrics"}).Body)[1])
	}, strconv.Itoa(count))
}
