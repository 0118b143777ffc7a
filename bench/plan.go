package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"
)

// plan is what the command line asks for.
type plan struct {
	systems   []system
	workloads []workload
	rounds    int
	duration  time.Duration
	dir       string
	keep      bool
}

func parsePlan(args []string, usage io.Writer) (plan, error) {
	var p plan
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.SetOutput(usage)
	binary := flags.String("synod", "../bin/synod", "the Synod `binary`")
	seconds := flags.Float64("seconds", 5, "how long each run is timed")
	only := flags.String("only", "", "a `regexp` for the rows to run, of "+workloadNames())
	names := flags.String("systems", systemNames(), "the `list` of systems to run")
	flags.IntVar(&p.rounds, "rounds", 3, "runs of each system in each row")
	flags.StringVar(&p.dir, "dir", ".", "the `folder` that takes the nodes' data, on the disk to measure")
	flags.BoolVar(&p.keep, "keep", false, "keep the nodes' data and logs")
	if err := flags.Parse(args); err != nil {
		return plan{}, err
	}
	if flags.NArg() > 0 {
		return plan{}, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	}
	p.duration = time.Duration(*seconds * float64(time.Second))
	if p.rounds < 1 || p.duration <= 0 {
		return plan{}, errors.New("-rounds and -seconds must be above 0")
	}
	var err error
	if p.systems, err = chooseSystems(*binary, strings.Split(*names, ",")); err != nil {
		return plan{}, err
	}
	if p.workloads, err = chooseWorkloads(*only, p.systems); err != nil {
		return plan{}, err
	}
	return p, nil
}

func chooseSystems(synodBinary string, names []string) ([]system, error) {
	all := systems(synodBinary)
	for _, name := range names {
		if !slices.ContainsFunc(all, func(s system) bool { return s.name == name }) {
			return nil, fmt.Errorf("-systems: %q is not one of %s", name, systemNames())
		}
	}
	return slices.DeleteFunc(all, func(s system) bool { return !slices.Contains(names, s.name) }), nil
}

func chooseWorkloads(only string, chosen []system) ([]workload, error) {
	pattern, err := regexp.Compile(only)
	if err != nil {
		return nil, fmt.Errorf("-only: %w", err)
	}
	matched := slices.DeleteFunc(workloads(), func(w workload) bool {
		return !pattern.MatchString(w.name) || !slices.ContainsFunc(chosen, w.suits)
	})
	if len(matched) == 0 {
		return nil, fmt.Errorf("-only: %q matches no row that these systems run; the rows are %s", only, workloadNames())
	}
	return matched, nil
}

func systemNames() string {
	var names []string
	for _, s := range systems("") {
		names = append(names, s.name)
	}
	return strings.Join(names, ",")
}

func workloadNames() string {
	var names []string
	for _, w := range workloads() {
		names = append(names, w.name)
	}
	return strings.Join(names, ", ")
}
