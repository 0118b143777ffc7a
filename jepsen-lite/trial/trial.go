// Package trial carries out one run: it starts a cluster and its clients, injects
// faults, heals the cluster, reads its final state, and has the history judged.
//
// Every wait has a bound. A run that is short of successes or of snapshots goes on
// for longer, within the same bound, so a busy machine does not fail it.
package trial

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/jepsen-lite/check"
	"github.com/synodsync/synod/jepsen-lite/history"
	"github.com/synodsync/synod/jepsen-lite/nemesis"
	"github.com/synodsync/synod/jepsen-lite/workload"
)

// Settings for every node, which make rare things common: almost any follower that
// has been away needs a snapshot, and a node that is down soon loses its replicas.
const (
	LogBytes    = 8 << 10
	CacheBytes  = 128 << 10
	DeadAfter   = time.Second
	VerifyEvery = time.Second
)

// Layout is the shape of a cluster. Nodes beyond the founders are spares.
type Layout struct {
	Founders, Nodes, Shards int
	ElectionTimeout         time.Duration
	LogLevel                slog.Level
}

// Plan describes a run.
type Plan struct {
	Mode string
	Seed uint64
	Layout
	// Faults, if set, names the only faults to inject, for at least Time.
	Faults []string
	Time   time.Duration
	// Rest is how long a client rests between requests, on average.
	Rest time.Duration
	// Bound is how long the healed cluster may take to recover, and then again to
	// bring its clients up to date.
	Bound  time.Duration
	Limits check.Limits
}

// NewPlan returns the plan of a seed.
func NewPlan(mode string, seed uint64, faultTime time.Duration) Plan {
	random := rand.New(rand.NewPCG(seed, 0))
	return Plan{
		Mode: mode, Seed: seed, Time: faultTime, Rest: 60 * time.Millisecond, Bound: time.Minute,
		Layout: Layout{
			Founders: []int{3, 3, 4, 5}[random.IntN(4)], Nodes: 5, Shards: 1 + random.IntN(4),
			// A short timeout packs more elections into a run.
			ElectionTimeout: []time.Duration{300 * time.Millisecond, 500 * time.Millisecond}[random.IntN(2)],
		},
		Limits: check.Limits{Successes: 50, Installs: 1, Search: time.Minute},
	}
}

// Result is a run that has been judged.
type Result struct {
	History  *history.History
	Verdicts []*check.Verdict
}

// Failed lists the checkers that found something wrong.
func (r *Result) Failed() (checkers []string) {
	for _, v := range r.Verdicts {
		if !v.Passed() {
			checkers = append(checkers, v.Checker)
		}
	}
	return checkers
}

type trial struct {
	Plan
	cluster  nemesis.Cluster
	recorder *history.Recorder
	nemesis  *nemesis.Nemesis
	load     *workload.Load
}

// Run carries out a plan on a cluster with its layout. An error means that the
// run could not be made, and is no verdict on the cluster.
func Run(ctx context.Context, cluster nemesis.Cluster, plan Plan) (*Result, error) {
	if err := Found(ctx, cluster, plan.Layout); err != nil {
		return nil, err
	}
	t := &trial{Plan: plan, cluster: cluster, recorder: history.NewRecorder(plan.Mode, plan.Seed)}
	t.nemesis = nemesis.New(nemesis.Config{
		Cluster: cluster, Founders: plan.Founders, Nodes: plan.Nodes, Recorder: t.recorder, Seed: plan.Seed, Faults: plan.Faults,
		DropClientReplies: func(on bool) { t.load.DropReplies(on) },
	})
	t.load = workload.New(workload.Config{Admin: cluster.Admin(), Targets: t.nemesis.InService, Recorder: t.recorder, Seed: plan.Seed, Rest: plan.Rest})
	if err := errors.Join(t.run(ctx), ctx.Err()); err != nil {
		return nil, err
	}
	h := t.recorder.History()
	t.readLogs(h)
	return &Result{History: h, Verdicts: check.All(h, plan.Limits)}, nil
}

// Found starts the founders, unless they are running, and waits for them.
func Found(ctx context.Context, cluster nemesis.Cluster, layout Layout) error {
	var founders []int
	for node := range layout.Founders {
		if err := cluster.Start(node); err != nil {
			return err
		}
		founders = append(founders, node)
	}
	return cluster.Admin().AwaitReady(ctx, founders...)
}

func (t *trial) run(ctx context.Context) error {
	var supervisor sync.WaitGroup
	defer supervisor.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	supervisor.Go(func() { t.nemesis.Supervise(ctx) })

	defer t.load.Stop()
	if err := t.load.Start(ctx); err != nil {
		return err
	}
	t.warmUp(ctx)
	began := t.recorder.Now()
	if err := t.injure(ctx); err != nil {
		return fmt.Errorf("inject faults: %w", err)
	}
	t.recorder.Edit(func(h *history.History) { h.Began, h.Healed = began, t.recorder.Now() })

	// Each step is taken even if the last failed, to give the checkers all there is.
	var stuck error
	for _, step := range []func(context.Context) error{t.recover, t.load.Finish, t.compareReplicas} {
		bounded, cancel := context.WithTimeout(ctx, t.Bound)
		stuck = errors.Join(stuck, step(bounded))
		cancel()
	}
	if stuck != nil {
		t.recorder.Edit(func(h *history.History) { h.Stuck = fmt.Sprintf("%s after healing: %v", t.Bound, stuck) })
	}
	return nil
}

// warmUp waits for each kind of request to succeed, so that faults have something
// to destroy. If one does not, the checkers say so.
func (t *trial) warmUp(ctx context.Context) {
	await(ctx, testcluster.Patience, func() bool {
		return !slices.ContainsFunc(history.Kinds(), func(kind history.Kind) bool { return t.recorder.Successes(kind) == 0 })
	})
}
