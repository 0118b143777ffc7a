// Command jepsen-lite drives Synod clusters with concurrent clients, injects
// faults, and checks that what the clients saw is what Synod guarantees.
//
// Each seed is one run, in a process of its own, and leaves a folder with its
// history, the nodes' logs and a report. docs/guarantees.md is the manual.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/synodsync/synod/jepsen-lite/nemesis"
)

const (
	inProcess = "in-process"
	processes = "processes"
)

// errViolated says that the checkers failed a run, which has been reported already.
var errViolated = errors.New("a checker failed")

// The exit statuses. A panic has 2.
const (
	statusViolated = 1
	statusError    = 3
)

type options struct {
	mode, faults, out, synod string
	first, last              uint64
	parallel                 int
	time, rest               time.Duration
	logLevel                 slog.Level
	// worker says that this process is to carry out the first seed itself.
	worker bool
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	switch {
	case errors.Is(err, errViolated):
		os.Exit(statusViolated)
	case err != nil && !errors.Is(err, flag.ErrHelp):
		fmt.Fprintln(os.Stderr, "jepsen-lite:", err)
		os.Exit(statusError)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	o, err := parseOptions(args)
	switch {
	case err != nil:
		return err
	case o.worker:
		return runSeed(ctx, o, out)
	default:
		return runCampaign(ctx, o, args, out)
	}
}

func parseOptions(args []string) (o options, err error) {
	flags := flag.NewFlagSet("jepsen-lite", flag.ContinueOnError)
	seeds := flags.String("seeds", "", "a seed such as 7, or a range such as 1-200 (default: one, drawn from the clock)")
	flags.StringVar(&o.mode, "mode", inProcess, inProcess+", or "+processes+" for real processes in network namespaces")
	flags.DurationVar(&o.time, "time", 6*time.Second, "how long each seed injects faults, at least")
	flags.IntVar(&o.parallel, "parallel", 1, "how many seeds run at once")
	flags.StringVar(&o.faults, "faults", "", "only these faults, with commas between: "+strings.Join(nemesis.Faults(), ", "))
	flags.DurationVar(&o.rest, "rest", 60*time.Millisecond, "how long a client rests between requests, on average")
	flags.StringVar(&o.out, "out", "jepsen-lite/runs", "the folder for histories, logs and reports")
	flags.StringVar(&o.synod, "synod", "bin/synod", "the binary that real processes run")
	flags.TextVar(&o.logLevel, "log-level", slog.LevelInfo, "the nodes' log level: debug or info")
	flags.BoolVar(&o.worker, "worker", false, "used by jepsen-lite itself, to run one seed")
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	if o.first, o.last, err = parseSeeds(*seeds); err != nil {
		return o, err
	}
	unknown := slices.IndexFunc(o.faultNames(), func(name string) bool { return !slices.Contains(nemesis.Faults(), name) })
	switch {
	case flags.NArg() > 0:
		return o, fmt.Errorf("%q is not a flag; -h lists them", flags.Arg(0))
	case o.mode != inProcess && o.mode != processes:
		return o, fmt.Errorf("-mode must be %s or %s", inProcess, processes)
	case unknown >= 0:
		return o, fmt.Errorf("there is no fault named %q; -h lists them", o.faultNames()[unknown])
	case o.parallel < 1 || o.time <= 0 || o.rest <= 0:
		return o, errors.New("-parallel, -time and -rest must be above zero")
	case o.logLevel > slog.LevelInfo:
		return o, errors.New("-log-level must be debug or info, since the checkers read the logs")
	}
	return o, nil
}

func parseSeeds(text string) (first, last uint64, err error) {
	if text == "" {
		now := uint64(time.Now().Unix())
		return now, now, nil
	}
	from, to, isRange := strings.Cut(text, "-")
	if !isRange {
		to = from
	}
	first, err = strconv.ParseUint(from, 10, 63)
	if err == nil {
		last, err = strconv.ParseUint(to, 10, 63)
	}
	if err != nil || last < first {
		return 0, 0, fmt.Errorf("-seeds must be a number such as 7 or a range such as 1-200, not %q", text)
	}
	return first, last, nil
}

func (o options) faultNames() []string {
	if o.faults == "" {
		return nil
	}
	return strings.Split(o.faults, ",")
}
