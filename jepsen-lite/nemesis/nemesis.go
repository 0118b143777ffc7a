// Package nemesis injects faults into a cluster, and records them.
//
// Faults come in lanes, which run side by side and so combine. A seed fixes which
// faults a run has, their order in each lane and their lengths. Whom they hit also
// depends on who leads at the time. No combination is one that Synod may not
// survive: a node's data is destroyed only when the last such loss is made good.
package nemesis

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/wait"
	"github.com/synodsync/synod/jepsen-lite/history"
)

// stream keeps the nemesis's draws apart from the clients', which have low numbers.
const stream = 1 << 32

// Config describes a nemesis.
type Config struct {
	Cluster Cluster
	// The first Founders of the Nodes are running, and the rest are spares.
	Founders, Nodes int
	Recorder        *history.Recorder
	Seed            uint64
	// Faults, if set, names the only faults to inject.
	Faults []string
	// DropClientReplies switches the loss of replies on their way to clients.
	DropClientReplies func(on bool)
}

// Nemesis injures one cluster.
type Nemesis struct {
	Config
	nodes  []*node
	random *rand.Rand
	// doomed is the id of the last node whose data was destroyed. One lane uses it.
	doomed string

	mu sync.Mutex
	// err is the first failure to do or undo a fault.
	err error
}

// New returns a nemesis that has done nothing yet.
func New(config Config) *Nemesis {
	n := &Nemesis{Config: config, random: rand.New(rand.NewPCG(config.Seed, stream))}
	for i := range config.Nodes {
		n.nodes = append(n.nodes, &node{index: i, up: i < config.Founders})
		n.nodes[i].inService.Store(i < config.Founders)
	}
	return n
}

// Storm injects faults until the context ends, and undoes each before it returns.
// Each storm of a run has faults of its own.
func (n *Nemesis) Storm(ctx context.Context) error {
	chosen, err := n.choose()
	if err != nil {
		return err
	}
	var lanes sync.WaitGroup
	for i, lane := range Lanes() {
		faults := slices.DeleteFunc(slices.Clone(chosen), func(f fault) bool { return f.lane != lane })
		random := rand.New(rand.NewPCG(n.random.Uint64(), uint64(i)))
		lanes.Go(func() {
			for len(faults) > 0 && wait.For(ctx, between(random, 0, calm)) {
				n.inject(ctx, faults[random.IntN(len(faults))], random.Uint64())
			}
		})
	}
	lanes.Wait()
	return n.failure()
}

// ForceInstall cuts a leader off for long enough that its successor, which owes
// it no entries, trims them. It then needs a snapshot.
func (n *Nemesis) ForceInstall(ctx context.Context) error {
	n.inject(ctx, fault{name: "partition-leader", lane: network, inject: func(e *episode) {
		e.length = 3 * time.Second
		e.isolateLeader()
	}}, n.random.Uint64())
	return n.failure()
}

// choose leaves out about half of the faults. Some bugs show only when one fault
// strikes again and again, undisturbed by others.
func (n *Nemesis) choose() (chosen []fault, err error) {
	possible := slices.DeleteFunc(catalog(), func(f fault) bool { return f.needs != nil && !f.needs(n.Cluster) })
	for _, name := range n.Faults {
		i := slices.IndexFunc(possible, func(f fault) bool { return f.name == name })
		if i < 0 {
			return nil, fmt.Errorf("this mode has no fault named %q", name)
		}
		chosen = append(chosen, possible[i])
	}
	for len(chosen) == 0 {
		chosen = slices.DeleteFunc(slices.Clone(possible), func(fault) bool { return n.random.IntN(2) == 0 })
	}
	return chosen, nil
}

func (n *Nemesis) failure() error {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.err
}

func (n *Nemesis) must(err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.err == nil {
		n.err = err
	}
}

// episode is one fault, from its start to its end.
type episode struct {
	*Nemesis
	ctx    context.Context
	random *rand.Rand
	length time.Duration
	record history.Fault
}

// Most faults last for a few election timeouts. A long one outlasts a request's
// patience, and gossip's.
const (
	calm         = 1500 * time.Millisecond
	shortest     = 50 * time.Millisecond
	longest      = 2500 * time.Millisecond
	longFault    = 11 * time.Second
	longFaultsIn = 14
)

func (n *Nemesis) inject(ctx context.Context, f fault, seed uint64) {
	e := &episode{Nemesis: n, ctx: ctx, random: rand.New(rand.NewPCG(seed, 0)), record: history.Fault{Name: f.name, Lane: f.lane}}
	if e.length = between(e.random, shortest, longest); e.oneIn(longFaultsIn) && n.Faults == nil {
		e.length = longFault
	}
	if f.inject(e); e.record.Start > 0 {
		e.record.End = n.Recorder.Now()
		n.Recorder.Edit(func(h *history.History) { h.Faults = append(h.Faults, e.record) })
	}
}

// begin marks the start of the fault. One that never begins is not recorded.
func (e *episode) begin(format string, args ...any) {
	e.record.Start, e.record.Detail = e.Recorder.Now(), fmt.Sprintf(format, args...)
}

// endure waits out the fault. A long one is not cut short by the end of the run,
// or short runs would never have one.
func (e *episode) endure() {
	if e.length == longFault {
		time.Sleep(e.length)
	} else {
		wait.For(e.ctx, e.length)
	}
}

func (e *episode) oneIn(n int) bool { return e.random.IntN(n) == 0 }

func between(random *rand.Rand, least, most time.Duration) time.Duration {
	return least + time.Duration(random.Int64N(int64(most-least)))
}

func names(nodes ...int) string {
	var all []string
	for _, node := range slices.Sorted(slices.Values(nodes)) {
		all = append(all, testcluster.Name(node))
	}
	return strings.Join(all, " ")
}
