package main

import (
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/prometheus/procfs"
)

const mebibyte = 1 << 20

// usage is what the kernel has counted for the processes of a trial, up to one
// moment. Slices have an element for each node.
type usage struct {
	at          time.Time
	loadSeconds float64
	nodeSeconds []float64
	residentMiB []float64
	peakMiB     []float64
}

// usage needs Linux's /proc.
func (p *processes) usage() (u usage, err error) {
	u.at = time.Now()
	if u.loadSeconds, _, err = processUsage(os.Getpid()); err != nil {
		return u, err
	}
	for _, node := range p.nodes {
		seconds, memory, err := processUsage(node.cmd.Process.Pid)
		if err != nil {
			return u, err
		}
		u.nodeSeconds = append(u.nodeSeconds, seconds)
		u.residentMiB = append(u.residentMiB, float64(memory.VmRSS)/mebibyte)
		u.peakMiB = append(u.peakMiB, float64(memory.VmHWM)/mebibyte)
	}
	return u, nil
}

func processUsage(pid int) (seconds float64, memory procfs.ProcStatus, err error) {
	proc, err := procfs.NewProc(pid)
	if err != nil {
		return 0, memory, fmt.Errorf("read /proc: %w", err)
	}
	stat, err := proc.Stat()
	if err != nil {
		return 0, memory, err
	}
	memory, err = proc.NewStatus()
	return stat.CPUTime(), memory, err
}

// period is a stretch of a run, and the operations that ended in it.
type period struct {
	start, end usage
	operations float64
	// usageErr says why only the times of start and end are known.
	usageErr error
}

func (p period) seconds() float64 { return p.end.at.Sub(p.start.at).Seconds() }

func (p period) rate() float64 { return p.operations / p.seconds() }

// nodeSeconds is the processor time that each node took.
func (p period) nodeSeconds() []float64 {
	seconds := slices.Clone(p.end.nodeSeconds)
	for node := range seconds {
		seconds[node] -= p.start.nodeSeconds[node]
	}
	return seconds
}

// corePercents is how much of a core each node took.
func (p period) corePercents() []float64 {
	percents := p.nodeSeconds()
	for node := range percents {
		percents[node] *= 100 / p.seconds()
	}
	return percents
}

// microsEach spreads processor time over the operations.
func (p period) microsEach(seconds float64) float64 { return 1e6 * seconds / p.operations }

// costs are left out on a system with no /proc, where a rate is still of use.
func (p period) costs() []figure {
	if p.usageErr != nil {
		return nil
	}
	return []figure{
		{"nodes' CPU", "µs each", p.microsEach(sum(p.nodeSeconds()))},
		{"load's CPU", "µs each", p.microsEach(p.end.loadSeconds - p.start.loadSeconds)},
		{"peak memory of a node", "MiB", slices.Max(p.end.peakMiB)},
	}
}
