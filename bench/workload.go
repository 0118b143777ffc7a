package main

import (
	"context"
	"slices"
	"time"
)

// workload is one row of the table.
type workload struct {
	name  string // on the command line
	title string // in the table
	unit  string
	// lowerIsBetter is set for times, and not for rates.
	lowerIsBetter bool
	// timesWrites also brings in the systems that only write.
	timesWrites bool
	// only, if set, names the systems that have anything like it.
	only []string
	// plain, if set, names the workload that shows what this one's hardship costs.
	plain string
	// nodes, if set, is the size of the cluster, and flags go to each Synod node.
	nodes int
	flags []string
	// shape is that of the records which the trial's writers make.
	shape shape
	// kills says that the run kills nodes, and so causes elections.
	kills bool
	// extraTime is how much longer than others a run may take.
	extraTime time.Duration
	// run returns the row's figure, and only after checking what the cluster
	// holds. It may note further figures on the trial.
	run func(ctx context.Context, t *trial) (float64, error)
}

func (w workload) suits(s system) bool {
	return (w.timesWrites || !s.writesOnly) && (w.only == nil || slices.Contains(w.only, s.name))
}

// variant is the same work for Synod alone, to be made harder and compared.
func (w workload) variant(name, title string) workload {
	w.plain, w.name, w.title, w.only = w.name, name, title, []string{subject}
	return w
}
