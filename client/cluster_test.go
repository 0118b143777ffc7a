package client_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/synodsync/synod/client"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/protocol"
)

var seed = flag.Uint64("seed", 1, "the seed of the faults, writes and restarts")

type object = map[string]any

// startCluster deploys the game sample, with the team sample's kind of collections beside it.
func startCluster(t testing.TB, nodes int) *testcluster.Cluster {
	catalog, err := os.ReadFile("../examples/apps/game/catalog.yaml")
	expect.Must(t, err)
	cluster := testcluster.Start(t, testcluster.Options{Nodes: nodes, Shards: 1})
	_, err = cluster.Deploy(t.Context(), 0, map[string]string{"catalog.yaml": string(catalog), "app.yaml": `
game: catalog.yaml
collections:
  notes: {}
  tasks: {schema: {type: object, required: [title]}}
  secrets: {read: '"spy" in auth.roles', write: '"spy" in auth.roles'}
views:
  open: {collection: tasks, where: 'not record.get("done")'}
`})
	expect.Must(t, err)
	return cluster
}

func connect(t testing.TB, config client.Config) *client.Client {
	c, err := client.New(config)
	expect.Must(t, err)
	return c
}

func open(t testing.TB, c *client.Client, space, path string, options ...client.Options) *client.Space {
	s, err := c.Open(space, path, options...)
	expect.Must(t, err)
	t.Cleanup(func() { expect.Must(t, s.Close()) })
	return s
}

func syncUp(t testing.TB, spaces ...*client.Space) {
	t.Helper()
	for _, s := range spaces {
		expect.Must(t, testcluster.Until(t.Context(), func() error { return s.Sync(t.Context()) }))
	}
}

// await waits until get returns want.
func await[T any](t testing.TB, want T, get func() T) {
	t.Helper()
	expect.Must(t, testcluster.Until(t.Context(), func() error {
		if got := get(); !reflect.DeepEqual(got, want) {
			return fmt.Errorf("got %v, want %v", got, want)
		}
		return nil
	}))
}

func contents(s *client.Space, collection string) func() []string {
	return func() (lines []string) {
		for _, r := range s.List(collection) {
			lines = append(lines, r.Entity+string(r.Fields))
		}
		return lines
	}
}

// device writes at random, and is restarted at random, also in the middle of a push.
type device struct {
	client *client.Client
	path   string
	space  *client.Space
	random *rand.Rand
	// stamps has a value for each write, which no other write has.
	stamps []string
	grants int64
}

func (d *device) work(ctx context.Context, name string) (err error) {
	for i := 0; i < 80 && err == nil; i++ {
		stamp, entity := fmt.Sprintf("%s-%d", name, i), fmt.Sprint("n", d.random.IntN(4))
		switch draw := d.random.IntN(20); {
		case draw < 2:
			if err = d.space.Close(); err == nil {
				d.space, err = d.client.Open("chaos", d.path)
			}
		case draw < 5:
			// Most fail, which is the point.
			_ = d.space.Sync(ctx)
		case draw < 7:
			d.grants++
			err = d.space.Queue("player/grant", object{"grant": client.Bundle{Currencies: map[string]int64{"gold": 1}}})
		case draw < 8:
			err = d.space.Delete("notes", entity)
		case draw < 10:
			err = d.space.Restore("notes", entity)
		case draw < 13:
			d.stamps = append(d.stamps, stamp)
			err = d.space.Create("notes", []string{entity, stamp}[d.random.IntN(2)], object{"stamp": stamp})
		default:
			d.stamps = append(d.stamps, stamp)
			err = d.space.Update("notes", entity, object{"stamp": stamp, name: i})
		}
	}
	return err
}

func TestEveryWriteArrivesOnceThroughFaultsAndRestarts(t *testing.T) {
	t.Parallel()
	t.Logf("replay with -seed %d", *seed)
	cluster, ctx := startCluster(t, 3), t.Context()
	proxy := newFaultyProxy(t, *seed, cluster.URLs())
	token := client.StaticToken(cluster.AdminToken())
	var devices []*device
	var working sync.WaitGroup
	for i := range uint64(3) {
		d := &device{client: connect(t, client.Config{Nodes: proxy.urls, Token: token}), path: filepath.Join(t.TempDir(), "store"), random: rand.New(rand.NewPCG(*seed, i+1))}
		var err error
		d.space, err = d.client.Open("chaos", d.path)
		expect.Must(t, err)
		t.Cleanup(func() { expect.Must(t, d.space.Close()) })
		devices = append(devices, d)
	}
	// The leader dies between two rounds, with outboxes full.
	for round := range 2 {
		for i, d := range devices {
			working.Go(func() {
				if err := d.work(ctx, fmt.Sprintf("d%d%c", i, 'a'+round)); err != nil {
					t.Error(err)
				}
			})
		}
		working.Wait()
		if round == 0 {
			leader, err := cluster.Leader(ctx, "chaos")
			expect.Must(t, err)
			expect.Must(t, cluster.Node(leader).Crash())
			expect.Must(t, cluster.Node(leader).Start())
		}
	}
	for _, d := range devices {
		syncUp(t, d.space)
	}
	proxy.calm.Store(true)

	direct := connect(t, client.Config{Nodes: cluster.URLs(), Token: token})
	fresh := open(t, direct, "chaos", client.InMemory, client.Options{Manual: true, Slots: client.GameSlots()})
	syncUp(t, fresh)
	arrivals := countArrivals(t, cluster)
	gold := int64(1000)
	for _, d := range devices {
		await(t, contents(fresh, "notes")(), contents(d.space, "notes"))
		await(t, fresh.Conflicts(), d.space.Conflicts)
		for _, w := range slices.Concat(d.space.Failed(), d.space.Unknown()) {
			arrivals[stampOf(w.Operations)]++
		}
		for _, stamp := range d.stamps {
			if arrivals[stamp] != 1 {
				t.Errorf("%s was accepted or set aside %d times", stamp, arrivals[stamp])
			}
		}
		gold += d.grants
	}
	expect.Must(t, fresh.Projections().Load(ctx))
	if got := fresh.Projections().Get().Economy.Balance("gold"); got != gold || proxy.faults.Load() == 0 {
		t.Errorf("the queued grants left %d gold, want %d, after %d faults", got, gold, proxy.faults.Load())
	}
}

func stampOf(operations []protocol.Operation) string {
	for _, op := range operations {
		if op.Field == "stamp" {
			return string(op.Value[1 : len(op.Value)-1])
		}
	}
	return ""
}

// countArrivals counts, by stamp, the writes that the server's receipts say it accepted.
func countArrivals(t *testing.T, cluster *testcluster.Cluster) map[string]int {
	ctx, arrivals := t.Context(), map[string]int{}
	commits, err := testcluster.Retry(ctx, func() ([]protocol.Commit, error) { return cluster.Commits(ctx, 0, "chaos") })
	expect.Must(t, err)
	for _, commit := range commits {
		if commit.Provenance.Replica == "" {
			continue
		}
		r := testcluster.Request{Path: testcluster.SpacePath("chaos", "receipts", commit.Provenance.MutationID)}
		receipt, err := testcluster.Retry(ctx, func() (protocol.Receipt, error) { return testcluster.Call[protocol.Receipt](ctx, cluster.Client, 0, r) })
		expect.Must(t, err)
		if receipt.Result.Status != protocol.StatusRejected {
			arrivals[stampOf(receipt.Mutation.Operations)]++
		}
	}
	return arrivals
}
