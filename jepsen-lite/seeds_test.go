package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/synodsync/synod/internal/cluster"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/jepsen-lite/inprocess"
	"github.com/synodsync/synod/jepsen-lite/nemesis"
	"github.com/synodsync/synod/jepsen-lite/trial"
)

// TestMain lets the test binary stand in for the command when a campaign starts a worker.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "-out" {
		main()
		return
	}
	// Runs mostly wait, so more of them fit than there are processors.
	if err := flag.Set("test.parallel", "4"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func newCluster(t *testing.T, plan trial.Plan, plant func(int, *cluster.Config)) *inprocess.Cluster {
	t.Helper()
	c, err := inprocess.New(plan.Layout, plant)
	expect.Must(t, err)
	t.Cleanup(func() { expect.Must(t, c.Close()) })
	return c
}

// runPlan leaves its history and report among those of the command.
func runPlan(t *testing.T, c nemesis.Cluster, plan trial.Plan) *trial.Result {
	t.Helper()
	dir := filepath.Join("runs", t.Name())
	expect.Must(t, os.MkdirAll(dir, 0o755))
	result, err := carryOut(t.Context(), c, plan, dir, "go test ./jepsen-lite -run "+t.Name())
	expect.Must(t, err)
	summarise(t.Output(), result)
	return result
}

func TestAFewSeedsPass(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	if err := run(t.Context(), []string{"-out", "runs", "-seeds", "2-4", "-parallel", "3", "-time", "5s"}, &out); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	if !strings.HasSuffix(out.String(), "\n3 passed, 0 failed\n") {
		t.Errorf("the campaign printed:\n%s", &out)
	}
	for _, name := range []string{"report.html", "history.json.gz", "n1.log"} {
		if info, err := os.Stat(filepath.Join("runs", "in-process-2", name)); err != nil || time.Since(info.ModTime()) > overtime {
			t.Errorf("the run left no new %s: %v", name, err)
		}
	}
}

func TestBadFlagsAreExplained(t *testing.T) {
	t.Parallel()
	for flags, want := range map[string]string{
		"-seeds 9-3":                     "-seeds must be",
		"-seeds x":                       "-seeds must be",
		"-mode docker":                   "-mode must be",
		"-faults wipe,flood":             `no fault named "flood"`,
		"-parallel 0":                    "above zero",
		"-log-level warn":                "the checkers read the logs",
		"7":                              "not a flag",
		"-mode processes -synod nowhere": "",
	} {
		if err := run(t.Context(), strings.Fields(flags), t.Output()); err == nil || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want an error with %q", flags, err, want)
		}
	}
}
