package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/jepsen-lite/inprocess"
	"github.com/synodsync/synod/jepsen-lite/nemesis"
	"github.com/synodsync/synod/jepsen-lite/report"
	"github.com/synodsync/synod/jepsen-lite/trial"
)

type closableCluster interface {
	nemesis.Cluster
	io.Closer
}

// runSeed carries out one run in this process.
func runSeed(ctx context.Context, o options, out io.Writer) (err error) {
	plan := trial.NewPlan(o.mode, o.first, o.time)
	plan.Faults, plan.Rest, plan.LogLevel = o.faultNames(), o.rest, o.logLevel
	var cluster closableCluster
	if o.mode == processes {
		cluster, err = newProcesses(plan.Layout, o.synod)
	} else {
		cluster, err = inprocess.New(plan.Layout, nil)
	}
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Close()) }()

	result, err := carryOut(ctx, cluster, plan, o.folder(plan.Seed), o.replay(plan.Seed))
	if err != nil {
		return err
	}
	if summarise(out, result); len(result.Failed()) > 0 {
		return errViolated
	}
	return nil
}

// carryOut runs a plan, and leaves in dir all there is to know of the run.
func carryOut(ctx context.Context, cluster nemesis.Cluster, plan trial.Plan, dir, replay string) (*trial.Result, error) {
	result, err := trial.Run(ctx, cluster, plan)
	for node := range plan.Nodes {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, testcluster.Name(node)+".log"), []byte(cluster.Log(node)), 0o644))
	}
	if err != nil {
		return nil, err
	}
	return result, report.Save(dir, result.History, result.Verdicts, replay)
}

func summarise(out io.Writer, result *trial.Result) {
	h, verdict := result.History, "passed"
	if failed := result.Failed(); len(failed) > 0 {
		verdict = "FAILED (" + strings.Join(failed, ", ") + ")"
	}
	fmt.Fprintf(out, "seed %d %s: %d requests, %d faults in %s, %d elections, %d installs, %d moves",
		h.Seed, verdict, len(h.Ops), len(h.Faults), (h.Healed - h.Began).Round(time.Second), h.Elections, h.Installs, h.Moves)
	if h.Recovered > 0 {
		fmt.Fprintf(out, ", recovered in %.1fs", (h.Recovered - h.Healed).Seconds())
	}
	fmt.Fprintln(out)
	var last string
	for _, v := range result.Verdicts {
		if !v.Passed() && v.Violations[0].Message != last {
			last = v.Violations[0].Message
			fmt.Fprintf(out, "  %s: %.600s\n", v.Checker, last)
		}
	}
}
