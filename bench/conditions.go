package main

import (
	"fmt"
	"os"
	"runtime"
	"strings"
)

// conditions says what a reader needs to judge the table, or to repeat it.
func conditions(p plan) string {
	lines := []string{
		fmt.Sprintf("Median (lowest to highest) of interleaved rounds, each on a fresh cluster. Rounds: %d, timed for %s after %s of warm-up. A ratio above 1 means that Synod is better.",
			p.rounds, p.duration, warmUp),
		fmt.Sprintf("Unless a row says otherwise, %d node processes and the load share %d cores (%s), on %s/%s with %s. Values have %d bytes, and all were read back.",
			usualNodes, runtime.NumCPU(), processorName(), runtime.GOOS, runtime.GOARCH, runtime.Version(), usualValueBytes),
		"",
	}
	for _, s := range p.systems {
		lines = append(lines, fmt.Sprintf("- %s: %s", s.title, s.terms))
	}
	return strings.Join(lines, "\n")
}

func processorName() string {
	// Only Linux has the file, and the name is a nicety.
	info, _ := os.ReadFile("/proc/cpuinfo")
	for line := range strings.Lines(string(info)) {
		if key, name, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == "model name" {
			return strings.TrimSpace(name)
		}
	}
	return "unknown processor"
}
