package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"runtime"
	"time"
)

// runAllowance bounds what a run may take beyond its timed parts, so that a
// system that hangs fails the benchmark instead of holding it.
const runAllowance = 3 * time.Minute

// timedParts is the most that any workload has.
const timedParts = 5

// measure runs the plan. On an error it also returns the rows finished so far.
func (p plan) measure(ctx context.Context, progress *log.Logger) ([]row, error) {
	var rows []row
	for _, w := range p.workloads {
		var measured []row
		for round := range p.rounds {
			for turn := range p.systems {
				// Rotating the order spreads a drifting machine over all systems.
				s := p.systems[(round+turn)%len(p.systems)]
				if !w.suits(s) {
					continue
				}
				label := fmt.Sprintf("%s, round %d of %d, %s", w.name, round+1, p.rounds, s.name)
				figures, err := p.runOnce(ctx, w, s, progress)
				if ctx.Err() != nil {
					return rows, errors.New("interrupted")
				}
				if err != nil {
					return rows, fmt.Errorf("%s: %w", label, err)
				}
				progress.Printf("%s: %s", label, describe(figures))
				measured = addRun(measured, w.name, s.name, figures)
			}
		}
		rows = append(rows, measured...)
	}
	return rows, nil
}

// runOnce takes figures from a cluster that exists for them alone.
func (p plan) runOnce(ctx context.Context, w workload, s system, progress *log.Logger) (figures []figure, err error) {
	ctx, cancel := context.WithTimeout(ctx, timedParts*p.duration+runAllowance+w.extraTime)
	defer cancel()

	dir, err := os.MkdirTemp(p.dir, ".run-"+w.name+"-"+s.name+"-")
	if err != nil {
		return nil, err
	}
	procs := &processes{dir: dir, count: cmp.Or(w.nodes, usualNodes)}
	defer func() {
		procs.killAll()
		if err != nil {
			err = fmt.Errorf("%w%s", err, procs.logTails())
		}
		if p.keep {
			progress.Printf("kept %s", dir)
			return
		}
		err = errors.Join(err, os.RemoveAll(dir))
	}()

	c, err := s.start(ctx, procs, w.flags)
	if err != nil {
		return nil, fmt.Errorf("start: %w", err)
	}
	t := &trial{cluster: c, procs: procs, duration: p.duration, shape: w.shape, progress: progress}
	defer t.disconnect()
	// No run pays for the garbage of the one before.
	runtime.GC()
	return t.run(ctx, w)
}
