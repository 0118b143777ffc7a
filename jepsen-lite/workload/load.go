// Package workload runs the clients of a run, and records all that they see.
//
// Clients use only the HTTP API. Each request is sent once, to one node, and is
// recorded as ok, failed or unknown; a retry is a request of its own. Clients
// judge nothing but whether a reply is one that the API allows at all.
package workload

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/synodsync/synod/internal/auth"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/jepsen-lite/history"
	"github.com/synodsync/synod/protocol"
)

const collection = "things"

// Config describes a load.
type Config struct {
	// Admin is an admin's client of the cluster.
	Admin *testcluster.Client
	// Targets lists the nodes that are in service, be they up or down.
	Targets  func() []int
	Recorder *history.Recorder
	Seed     uint64
	// Rest is how long a client rests between requests, on average.
	Rest time.Duration
}

// Load is a set of running clients.
type Load struct {
	Config
	token string
	user  *testcluster.Client
	// The spaces are named after the seed, so that they fall on different shards.
	registers                       [2]string
	notes, counters, plain, players string

	dropping atomic.Bool
	// amount is the last sum of gold used, and counted a recent commit of counters.
	amount, counted atomic.Int64

	clients          uint64
	followers        []*follower
	replicas         []*replica
	writing, reading sync.WaitGroup
	// finishing tells writers to start nothing new, and cancel ends all requests.
	finishing atomic.Bool
	cancel    context.CancelFunc
}

// New returns a load that has not been started.
func New(config Config) *Load {
	space := func(name string) string { return fmt.Sprintf("%s-%d", name, config.Seed) }
	// All clients are one actor, so each sees every commit in full.
	token := config.Admin.Token(auth.Identity{Actor: "client", Spaces: []string{"*"}, Roles: []string{protocol.RoleServer}})
	return &Load{
		Config: config, token: token, user: config.Admin.As(token), cancel: func() {},
		registers: [...]string{space("left"), space("right")},
		notes:     space("notes"), counters: space("counters"), plain: space("plain"), players: space("player"),
	}
}

func (l *Load) spaces() []string {
	return append(l.registers[:], l.notes, l.counters, l.plain, l.players)
}

// Start deploys the app, and starts the clients. Call Stop afterwards.
func (l *Load) Start(ctx context.Context) error {
	if _, err := l.Admin.Deploy(ctx, 0, appFiles(0)); err != nil {
		return fmt.Errorf("deploy the app: %w", err)
	}
	ctx, l.cancel = context.WithCancel(ctx)
	for _, role := range []struct {
		name    string
		clients int
		run     func(*client, context.Context)
	}{
		{"register", 5, (*client).useRegisters},
		{"editor", 3, (*client).editNotes},
		{"counter", 2, (*client).count},
		{"backend", 2, (*client).putRecords},
		{"player", 3, (*client).play},
		{"admin", 1, (*client).administer},
	} {
		for i := range role.clients {
			c := l.newClient(fmt.Sprintf("%s%d", role.name, i+1))
			// The hasty keep the healthy nodes busy; the patient hear a node give up.
			if i > 0 {
				c.patience = hasty
			}
			l.writing.Go(func() { role.run(c, ctx) })
		}
	}
	for _, f := range []*follower{
		l.newFollower("puller", l.notes, asking), l.newFollower("stale-puller", l.plain, askingStale),
		l.newFollower("poller", l.counters, polling), l.newFollower("streamer1", l.players, streaming),
		l.newFollower("streamer2", l.notes, streaming),
	} {
		l.followers = append(l.followers, f)
		l.reading.Go(func() { f.follow(ctx) })
	}
	return l.startReplicas(ctx)
}

func (l *Load) newClient(name string) *client {
	l.clients++
	c := &client{Load: l, name: name, api: l.user, patience: patient, random: rand.New(rand.NewPCG(l.Seed, l.clients))}
	c.moveOn()
	return c
}

// DropReplies makes clients lose some replies, after the node has sent them.
func (l *Load) DropReplies(on bool) { l.dropping.Store(on) }

// Stop ends all clients.
func (l *Load) Stop() {
	l.cancel()
	l.writing.Wait()
	l.reading.Wait()
}
