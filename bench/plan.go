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
	sizes     sizes
	// figuresFile and chartFile may be empty.
	figuresFile, chartFile string
}

func parsePlan(args []string, usage io.Writer) (plan, error) {
	var p plan
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.SetOutput(usage)
	binary := flags.String("synod", "../bin/synod", "the Synod `binary`")
	seconds := flags.Float64("seconds", 2, "how long each run is timed")
	group := flags.String("group", "peers", "the `list` of groups to run, or none")
	only := flags.String("only", "", "a `regexp` for the rows to run, of any group; it overrides -group")
	names := flags.String("systems", systemNames(), "the `list` of systems to run")
	flags.IntVar(&p.rounds, "rounds", 3, "runs of each system in each row")
	flags.StringVar(&p.dir, "dir", ".", "the `folder` that takes the nodes' data, on the disk to measure")
	flags.BoolVar(&p.keep, "keep", false, "keep the nodes' data and logs")
	flags.IntVar(&p.sizes.records, "records", 10_000_000, "how many records ten-million loads")
	flags.DurationVar(&p.sizes.soak, "soak", 10*time.Minute, "how long soak writes")
	flags.DurationVar(&p.sizes.overload, "overload", 30*time.Second, "how long overload offers too much")
	flags.StringVar(&p.figuresFile, "figures", "", "a JSON `file` that gathers the rows of several runs; all of them are printed and drawn")
	flags.StringVar(&p.chartFile, "chart", "", "draw the ratios to the peers in this SVG `file`")
	flags.Usage = func() {
		_, _ = fmt.Fprintf(usage, "Groups and their rows:\n%s\nFlags:\n", groupHelp(groups(p.sizes)))
		flags.PrintDefaults()
	}
	if err := flags.Parse(args); err != nil {
		return plan{}, err
	}
	if flags.NArg() > 0 {
		return plan{}, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	}
	p.duration = time.Duration(*seconds * float64(time.Second))
	if min(p.rounds, p.sizes.records) < 1 || min(p.duration, p.sizes.soak, p.sizes.overload) <= 0 {
		return plan{}, errors.New("-rounds, -records, -seconds, -soak and -overload must be above 0")
	}
	var err error
	if p.systems, err = chooseSystems(*binary, strings.Split(*names, ",")); err != nil {
		return plan{}, err
	}
	if p.workloads, err = chooseWorkloads(groups(p.sizes), *group, *only, p.systems); err != nil {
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

func chooseWorkloads(all []group, groupNames, only string, chosen []system) (works []workload, err error) {
	switch {
	case only != "":
		works, err = matching(all, only)
	case groupNames == "none":
		return nil, nil
	default:
		works, err = inGroups(all, strings.Split(groupNames, ","))
	}
	works = slices.DeleteFunc(works, func(w workload) bool { return !slices.ContainsFunc(chosen, w.suits) })
	if err == nil && len(works) == 0 {
		err = errors.New("these systems run none of the chosen rows; -h lists the rows")
	}
	return works, err
}

func matching(all []group, only string) ([]workload, error) {
	pattern, err := regexp.Compile(only)
	if err != nil {
		return nil, fmt.Errorf("-only: %w", err)
	}
	return slices.DeleteFunc(allWorkloads(all), func(w workload) bool { return !pattern.MatchString(w.name) }), nil
}

// inGroups also returns the plain counterparts of the groups' workloads.
func inGroups(all []group, names []string) ([]workload, error) {
	wanted := map[string]bool{}
	for _, name := range names {
		at := slices.IndexFunc(all, func(g group) bool { return g.name == name })
		if at < 0 {
			return nil, fmt.Errorf("-group: there is no %q; -h lists the groups", name)
		}
		for _, w := range all[at].workloads {
			wanted[w.name], wanted[w.plain] = true, true
		}
	}
	return slices.DeleteFunc(allWorkloads(all), func(w workload) bool { return !wanted[w.name] }), nil
}

func systemNames() string {
	var names []string
	for _, s := range systems("") {
		names = append(names, s.name)
	}
	return strings.Join(names, ",")
}

func groupHelp(all []group) (help string) {
	for _, g := range all {
		var names []string
		for _, w := range g.workloads {
			names = append(names, w.name)
		}
		help += fmt.Sprintf("  %s: %s\n    \t%s\n", g.name, g.about, strings.Join(names, ", "))
	}
	return help
}
