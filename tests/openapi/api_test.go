package openapi

import (
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"runtime/pprof"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/go-json-experiment/json"

	"github.com/synodsync/synod/internal/auth"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/openapi"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/protocol"
)

// tour takes one cluster through every operation. Its callers have three tokens.
type tour struct {
	*testing.T
	cluster         *testcluster.Cluster
	admin, ana, ben caller
}

func TestRealRequestsAndRepliesFitTheDocument(t *testing.T) {
	t.Parallel()
	cluster := testcluster.Start(t, testcluster.Options{})
	admin := caller{t: t, contract: newContract(t), client: cluster.Client, succeeded: map[string]request{}}
	ana := cluster.Token(auth.Identity{Actor: "ana", Integration: "web", Spaces: []string{"*"}})
	tour := tour{t, cluster, admin, admin.as(ana), admin.as(cluster.UserToken("ben", "*"))}

	tour.node()
	tour.app()
	tour.mutations()
	tour.records()
	tour.commands()
	tour.feed()
	tour.spaces()
	tour.backup()
	tour.inspection()
	tour.drain()
	tour.fullDisk()

	for id, operation := range operations(admin.contract.doc) {
		if r, found := admin.succeeded[id]; found {
			tour.access(operation, r)
		} else {
			t.Errorf("no request to %s succeeded: add one to the tour", id)
		}
	}
}

func operations(doc *openapi3.T) map[string]*openapi3.Operation {
	all := map[string]*openapi3.Operation{}
	for _, item := range doc.Paths.Map() {
		for operation := range maps.Values(item.Operations()) {
			all[operation.OperationID] = operation
		}
	}
	return all
}

// access repeats a request with no token, and with one that opens nothing.
func (t tour) access(operation *openapi3.Operation, r request) {
	if operation.Security != nil {
		t.admin.as("").ok(r)
		return
	}
	t.admin.as("").want(401, r)
	stranger := t.admin.as(t.cluster.UserToken("eve"))
	if operation.Responses.Status(http.StatusForbidden) == nil {
		stranger.ok(r)
	} else {
		stranger.want(403, r)
	}
}

func (t tour) node() {
	for _, path := range []string{"/healthz", "/readyz"} {
		t.admin.ok(get(path))
		t.admin.ok(head(path))
	}
	t.admin.ok(get("/metrics"), "synod_ready 1")
	expect.Equal(t, "the served document", string(t.admin.ok(get("/openapi.json")).Body), string(openapi.JSON()))

	// These two belong to no operation.
	for name, r := range map[string]request{"NotFound": get("/v1/nothing"), "MethodNotAllowed": remove("/healthz")} {
		reply, err := t.admin.send(r)
		described := t.admin.contract.doc.Components.Responses[name].Value
		expect.Must(t, err, checkHeaderNames(described, reply.Header), checkJSON(described.Content[problemType].Schema, reply.Body))
	}

	lonely := testcluster.Prepare(t, testcluster.Options{})
	expect.Must(t, lonely.Node(0).Start())
	unready := t.admin
	unready.client = lonely.Client
	unready.want(503, get("/readyz"))
	unready.want(503, head("/readyz"))
}

func (t tour) app() {
	t.admin.ok(get("/v1/app"), `"version":0`)
	t.ana.want(404, get("/v1/catalog"))
	t.admin.want(400, put("/v1/app", `{"files": {"app.yaml": "colections: {}"}}`), "app.yaml:1")
	t.admin.want(400, malformed(put("/v1/app", `{"files": []}`)))

	files := map[string]string{}
	for _, name := range []string{"app.yaml", "catalog.yaml", "seats.star"} {
		text, err := fs.ReadFile(os.DirFS("testdata"), name)
		expect.Must(t, err)
		files[name] = string(text)
	}
	body, err := json.Marshal(protocol.App{Files: files})
	expect.Must(t, err)
	t.admin.ok(put("/v1/app", string(body)), `"version":1`)
	// It also waits until this node knows the app.
	t.admin.ok(get("/v1/app"), `"version":1`)
}

func (t tour) spaces() {
	t.admin.ok(get("/v1/spaces?limit=1"), `"next"`)
	t.admin.ok(get("/v1/spaces?prefix=p&after=p"), `"name":"plain"`)
	t.admin.want(400, malformed(get("/v1/spaces?limit=0")))
	t.admin.ok(get("/v1/spaces/commands?limit=1&after=a&consistency=stale"))
	t.admin.ok(get("/v1/spaces/plain?limit=1"), `"next"`)

	t.admin.ok(post("/v1/spaces/plain/prune", `{"through": 1}`), `"pruned":1`)
	t.admin.want(400, malformed(post("/v1/spaces/plain/prune", `{}`)))
	t.ana.want(409, get("/v1/spaces/plain/pull?cursor=0"), "history_pruned")

	t.admin.want(409, remove("/v1/spaces/plain").with("Synod-Epoch", "1"))
	t.admin.ok(remove("/v1/spaces/plain"), `"commit":0`)
}

func (t tour) backup() {
	file := t.admin.ok(get("/v1/backup?without_quorum=false"), "SYNOD BACKUP").Body
	t.admin.want(400, malformed(get("/v1/backup?without_quorum=perhaps")))
	restore := func(file string) request {
		return post("/v1/restore", file).with("Content-Type", "application/octet-stream")
	}
	t.admin.want(409, restore(string(file)), "not_empty")
	empty := t.admin
	empty.client = testcluster.Start(t, testcluster.Options{Nodes: 1}).Client
	empty.want(400, restore("no backup"))
	empty.ok(restore(string(file)))
}

func (t tour) inspection() {
	t.admin.ok(get("/v1/cluster"), `"state":"alive"`)
	t.admin.ok(get("/v1/cluster/activity"), `"seconds"`)
	t.admin.ok(get("/v1/cluster/spaces/team"))
	t.admin.want(400, malformed(get("/v1/cluster/spaces/"+strings.Repeat("x", protocol.MaxIDBytes+1))))
	t.admin.ok(post("/v1/cluster/shards/-1/verify", ""), `"checksum"`)
	t.admin.want(404, post("/v1/cluster/shards/99/verify", ""))
	t.admin.want(400, malformed(post("/v1/cluster/shards/all/verify", "")))
	t.admin.ok(get("/v1/debug/pprof/heap"))
	t.admin.ok(get("/v1/debug/pprof/goroutine?debug=1"), "goroutine profile")
	t.admin.want(400, malformed(get("/v1/debug/pprof/heap?seconds=0")), "invalid_request")
	// The nodes share this process's profiler. If it is in use already, that will do too.
	if pprof.StartCPUProfile(io.Discard) == nil {
		defer pprof.StopCPUProfile()
	}
	t.admin.want(429, get("/v1/debug/pprof/profile?seconds=1"), "already in use")
	t.admin.want(404, get("/v1/debug/pprof/nothing"))
}

// drain has a cluster of its own, so that no other request meets a move.
func (t tour) drain() {
	t.admin.want(409, post("/v1/cluster/nodes/n3/drain", ""), "too_few_nodes")
	t.admin.want(404, post("/v1/cluster/nodes/n9/drain", ""))
	roomy := t.admin
	roomy.client = testcluster.Start(t, testcluster.Options{Nodes: 5, Shards: 1}).Client
	expect.Must(t, testcluster.Until(t.Context(), func() error {
		nodes := decode[protocol.Cluster](t.T, roomy.ok(get("/v1/cluster"))).Nodes
		if slices.ContainsFunc(nodes, func(n protocol.Node) bool { return n.State != protocol.NodeAlive }) {
			return fmt.Errorf("not all nodes are alive: %v", nodes)
		}
		return nil
	}))
	roomy.ok(post("/v1/cluster/nodes/n5/drain", ""), "draining")
}

func (t tour) fullDisk() {
	for _, node := range t.cluster.Nodes() {
		node.Disk.SetFree(testcluster.Full)
	}
	for _, node := range t.cluster.Nodes() {
		expect.Must(t, testcluster.Until(t.Context(), func() error {
			reply, err := t.cluster.Send(t.Context(), node.Index, testcluster.Request{Path: "/metrics"})
			if err == nil && !strings.Contains(string(reply.Body), "\nsynod_disk_short 1") {
				err = fmt.Errorf("%s has not noticed its full disk", node.Name)
			}
			return err
		}))
	}
	t.ana.want(507, put("/v1/spaces/full/records/notes/n", `{}`))
	t.ana.want(507, push("full", edit("laptop", 1, "create", "")))
	t.ana.want(507, post("/v1/spaces/full/commands/seats%2Freserve", `{"seat": "A1"}`).key("k"))
}
