package trial

import (
	"strings"

	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/jepsen-lite/history"
)

// A node's counters start again with each of its runs, so events are read from its log.
const (
	installed = `msg="installed a snapshot"`
	moved     = `msg=moved`
	elected   = `msg=leading`
	drained   = "it has been drained"
	started   = " starting\n"
)

func (t *trial) countInLogs(message string) (count int) {
	for node := range t.Nodes {
		count += strings.Count(t.cluster.Log(node), message)
	}
	return count
}

func (t *trial) readLogs(h *history.History) {
	h.Installs, h.Moves, h.Elections = t.countInLogs(installed), t.countInLogs(moved), t.countInLogs(elected)
	for node := range t.Nodes {
		for line := range strings.Lines(t.cluster.Log(node)) {
			said := testcluster.Name(node) + " logged: " + strings.TrimSpace(line)
			switch {
			case strings.Contains(line, "replicas differ"), strings.Contains(line, "differs from the majority"):
				h.Mismatches = append(h.Mismatches, said)
			case strings.Contains(line, "panicked"), strings.Contains(line, "corrupt") && !t.nemesis.Excused(node, line):
				h.Alarms = append(h.Alarms, said)
			}
		}
	}
}
