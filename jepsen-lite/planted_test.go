package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/go-json-experiment/json"

	"github.com/synodsync/synod/internal/cluster"
	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/fsm"
	"github.com/synodsync/synod/internal/store"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/jepsen-lite/check"
	"github.com/synodsync/synod/jepsen-lite/inprocess"
	"github.com/synodsync/synod/jepsen-lite/nemesis"
	"github.com/synodsync/synod/jepsen-lite/trial"
	"github.com/synodsync/synod/protocol"
)

// plantedPlan is a short run with one fault. It lasts until enough writes have
// succeeded for the bug to have struck many times, however busy the machine is.
func plantedPlan(fault string, seed uint64) trial.Plan {
	plan := trial.NewPlan(inProcess, seed, 2*time.Second)
	plan.Layout, plan.Faults = trial.Layout{Founders: 3, Nodes: 3, Shards: 1}, []string{fault}
	plan.Rest, plan.Limits.Successes, plan.Limits.Installs = 30*time.Millisecond, 200, 0
	return plan
}

// wantCaught wants one run in which each of these checkers finds these words.
// Whether a bug strikes where a client sees it is up to the scheduler, so it gets
// several runs to show itself. plant makes the cluster, and may change the plan.
func wantCaught(t *testing.T, fault string, findings map[string]string, plant func(*trial.Plan) nemesis.Cluster) {
	t.Helper()
	const runs = 10
	var missed []*check.Verdict
	for seed := range uint64(runs) {
		plan := plantedPlan(fault, seed+1)
		c := plant(&plan)
		missed = slices.DeleteFunc(runPlan(t, c, plan).Verdicts, func(v *check.Verdict) bool {
			words, wanted := findings[v.Checker]
			return !wanted || slices.ContainsFunc(v.Violations, func(found check.Violation) bool { return strings.Contains(found.Message, words) })
		})
		if len(missed) == 0 {
			return
		}
	}
	for _, v := range missed {
		t.Errorf("in %d runs, the checker %q should have found %q; the last found %+v", runs, v.Checker, findings[v.Checker], v.Violations)
	}
}

// deafDisk claims to sync its write-ahead logs, once it has been told to.
type deafDisk struct {
	vfs.FS
	deaf *atomic.Bool
}

func (d deafDisk) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := d.FS.Create(name, category)
	if err != nil || !strings.HasSuffix(name, ".log") {
		return file, err
	}
	return deafFile{file, d.deaf}, nil
}

type deafFile struct {
	vfs.File
	deaf *atomic.Bool
}

func (f deafFile) Sync() error { return f.SyncData() }

func (f deafFile) SyncData() error {
	if f.deaf.Load() {
		return nil
	}
	return f.File.SyncData()
}

// oneOutage has sound disks again once its power has failed.
type oneOutage struct {
	*inprocess.Cluster
	deaf *atomic.Bool
}

func (c oneOutage) PowerOff(nodes []int, percent int, seed uint64) error {
	defer c.deaf.Store(false)
	return c.Cluster.PowerOff(nodes, percent, seed)
}

func TestNoDiskSyncIsCaught(t *testing.T) {
	t.Parallel()
	wantCaught(t, "power-loss", map[string]string{check.ExactlyOnce: "was acknowledged, but is not in the feed"}, func(plan *trial.Plan) nemesis.Cluster {
		var deaf atomic.Bool
		// Clients whose acknowledged writes are lost give up, so few more succeed.
		plan.Limits.Successes = 0
		c := newCluster(t, *plan, func(_ int, config *cluster.Config) {
			// A node that had trimmed its log would notice the loss, and refuse to start.
			config.FS, config.LogBytes = deafDisk{config.FS, &deaf}, 1<<30
		})
		// Nodes that forgot who they are would make no cluster to judge.
		expect.Must(t, trial.Found(t.Context(), c, plan.Layout))
		deaf.Store(true)
		return oneOutage{c, &deaf}
	})
}

// tampering is a machine that alters each request before the rules see it.
type tampering struct {
	fsm.Machine
	tamper func(*engine.Request, *fsm.Stamp, engine.Reader)
}

func (m tampering) Apply(batch *store.Batch, stamp fsm.Stamp, encoded []byte) any {
	var command fsm.Command
	if _, err := command.UnmarshalMsg(encoded); err != nil || command.Request == nil {
		return m.Machine.Apply(batch, stamp, encoded)
	}
	m.tamper(command.Request, &stamp, batch.Space(command.Request.Space))
	encoded, err := command.MarshalMsg(nil)
	if err != nil {
		return err
	}
	return m.Machine.Apply(batch, stamp, encoded)
}

func tamperOn(nodes []int, tamper func(*engine.Request, *fsm.Stamp, engine.Reader)) func(int, *cluster.Config) {
	return func(node int, config *cluster.Config) {
		if slices.Contains(nodes, node) {
			config.WrapMachine = func(m fsm.Machine) fsm.Machine { return tampering{m, tamper} }
		}
	}
}

func TestNoReceiptCheckIsCaught(t *testing.T) {
	t.Parallel()
	wantCaught(t, "lost-client-replies", map[string]string{check.ExactlyOnce: "two different replies", check.Wallets: "its commands add up to"}, func(plan *trial.Plan) nemesis.Cluster {
		return newCluster(t, *plan, tamperOn([]int{0, 1, 2}, func(r *engine.Request, stamp *fsm.Stamp, _ engine.Reader) {
			// A key that is new each time has no receipt.
			if r.Call != nil && r.Call.Key != "" {
				r.Call.Key += fmt.Sprint(*stamp)
			}
		}))
	})
}

func TestANondeterministicApplyIsCaught(t *testing.T) {
	t.Parallel()
	wantCaught(t, "lost-client-replies", map[string]string{check.Checksums: "differ"}, func(plan *trial.Plan) nemesis.Cluster {
		c := newCluster(t, *plan, tamperOn([]int{1}, func(_ *engine.Request, stamp *fsm.Stamp, _ engine.Reader) {
			stamp.Time = time.Now().UnixMilli() + 1
		}))
		// Rebuilding the odd replica never ends, so the cluster may never be whole.
		plan.Bound = 10 * time.Second
		return c
	})
}

func TestLastWriterWinsIsCaught(t *testing.T) {
	t.Parallel()
	wantCaught(t, "lost-client-replies", map[string]string{check.Conflicts: "having seen only"}, func(plan *trial.Plan) nemesis.Cluster {
		return newCluster(t, *plan, tamperOn([]int{0, 1, 2}, func(r *engine.Request, _ *fsm.Stamp, space engine.Reader) {
			if r.Push == nil || !strings.HasPrefix(r.Space, "notes") {
				return
			}
			m := &r.Push.Items[0].Mutation
			if record := engine.GetRecord(space, m.Collection, m.Entity); record != nil && m.Kind == protocol.KindUpdate {
				m.BaseVersion = record.Version
			}
		}))
	})
}

// proxied is a cluster whose clients reach each node through a proxy.
type proxied struct {
	*inprocess.Cluster
	admin *testcluster.Client
}

func (c proxied) Admin() *testcluster.Client { return c.admin }

func behindProxies(t *testing.T, c *inprocess.Cluster, onRequest func(*http.Request), onReply func(*http.Response) error) proxied {
	var urls []string
	for _, address := range c.URLs() {
		target, err := url.Parse(address)
		expect.Must(t, err)
		proxy := httptest.NewServer(&httputil.ReverseProxy{
			Rewrite: func(r *httputil.ProxyRequest) {
				r.SetURL(target)
				onRequest(r.Out)
			},
			ModifyResponse: onReply,
			Transport:      &http.Transport{DisableCompression: true, MaxIdleConnsPerHost: 32},
			ErrorHandler:   func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
		})
		t.Cleanup(proxy.Close)
		urls = append(urls, proxy.URL)
	}
	return proxied{c, testcluster.NewClient(c.Secrets, func() []string { return urls }, nil)}
}

func TestReadsWithoutAQuorumAreCaught(t *testing.T) {
	t.Parallel()
	wantCaught(t, "partition-leader", map[string]string{check.Linearizable: "no order explains"}, func(plan *trial.Plan) nemesis.Cluster {
		return behindProxies(t, newCluster(t, *plan, nil), func(r *http.Request) {
			if r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/records/") {
				r.URL.RawQuery = "consistency=stale"
			}
		}, nil)
	})
}

func TestAGapInAFeedIsCaught(t *testing.T) {
	t.Parallel()
	wantCaught(t, "lost-client-replies", map[string]string{check.Feeds: "after commit 1"}, func(plan *trial.Plan) nemesis.Cluster {
		return behindProxies(t, newCluster(t, *plan, nil), func(*http.Request) {}, func(r *http.Response) error {
			if !strings.HasSuffix(r.Request.URL.Path, "/pull") || r.Request.URL.Query().Get("consistency") != "stale" || r.StatusCode != http.StatusOK {
				return nil
			}
			defer r.Body.Close()
			var page protocol.Page
			if err := json.UnmarshalRead(r.Body, &page); err != nil {
				return err
			}
			page.Commits = slices.DeleteFunc(page.Commits, func(c protocol.Commit) bool { return c.Commit == 2 })
			body, err := json.Marshal(page)
			r.Body = io.NopCloser(bytes.NewReader(body))
			r.Header.Del("Content-Length")
			return err
		})
	})
}

// unhealed is a cluster whose first partition lasts for ever.
type unhealed struct {
	*inprocess.Cluster
	cut *atomic.Bool
}

func (c unhealed) Shape(links []nemesis.Link) error {
	if c.cut.Swap(true) {
		return nil
	}
	return c.Cluster.Shape(links)
}

func TestAFollowerThatNeverAdvancesIsCaught(t *testing.T) {
	t.Parallel()
	wantCaught(t, "partition-leader", map[string]string{check.Recovery: "after healing"}, func(plan *trial.Plan) nemesis.Cluster {
		plan.Bound, plan.Limits.Successes = 2*time.Second, 0
		return unhealed{newCluster(t, *plan, nil), new(atomic.Bool)}
	})
}
