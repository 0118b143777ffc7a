package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/prometheus/procfs"
)

const (
	mebibyte   = 1 << 20
	microsEach = "µs each"
)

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

func (p *processes) diskMiB(node int) (size float64, err error) {
	err = filepath.Walk(p.dataDir(node), func(_ string, info fs.FileInfo, err error) error {
		// A compaction may remove a file during the walk.
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err == nil {
			size += float64(info.Size()) / mebibyte
		}
		return err
	})
	return size, err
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

// nodeMicros is the processor time that each node took for an operation.
func (p period) nodeMicros() []float64 { return p.nodeSecondsTimes(1e6 / p.operations) }

// corePercents is how much of a core each node took.
func (p period) corePercents() []float64 { return p.nodeSecondsTimes(100 / p.seconds()) }

func (p period) nodeSecondsTimes(factor float64) []float64 {
	scaled := make([]float64, len(p.end.nodeSeconds))
	for node, seconds := range p.end.nodeSeconds {
		scaled[node] = factor * (seconds - p.start.nodeSeconds[node])
	}
	return scaled
}

// costs are left out on a system with no /proc, where a rate is still of use.
func (p period) costs() []figure {
	if p.usageErr != nil {
		return nil
	}
	load := p.end.loadSeconds - p.start.loadSeconds
	return []figure{
		{"nodes' CPU", microsEach, sum(p.nodeMicros())},
		{"load's CPU", microsEach, 1e6 * load / p.operations},
		// Far fewer than the machine has means waiting, or other programs at work.
		{"cores in use", "", sum(p.corePercents())/100 + load/p.seconds()},
		{"peak memory of a node", "MiB", slices.Max(p.end.peakMiB)},
	}
}
