package nemesis

import (
	"context"
	"strings"
	"time"

	"github.com/synodsync/synod/internal/wait"
)

// ambush ends a node, or all, just as one logs a step that has others to follow.
// Faults at random times would seldom hit so short a moment.
func (e *episode) ambush() {
	steps := []string{"installed a snapshot", "sending a snapshot", "msg=leading", "msg=moving", "msg=moved", "joined the cluster"}
	// An election is much the most common step, and would mask the others.
	if !e.oneIn(3) {
		steps = append(steps[:2], steps[3:]...)
	}
	victims, everyone, percent, seed := e.victims(all), e.oneIn(3), e.random.IntN(2)*e.random.IntN(100), e.random.Uint64()
	node, step := e.awaitStep(steps)
	if step == "" {
		return
	}
	if !everyone {
		victims = []int{node}
	}
	defer e.claim(victims...)()
	e.begin("%s, as %s logged %q", names(victims...), names(node), step)
	if hardware, ok := e.Cluster.(Hardware); ok {
		e.down(hardware.PowerOff(victims, percent, seed), victims...)
	} else {
		e.down(e.Cluster.Kill(victims...), victims...)
	}
	wait.For(e.ctx, min(e.length, longest)/4)
}

// awaitStep returns the first of the steps that a node logs from now on, or "".
func (e *episode) awaitStep(steps []string) (node int, step string) {
	const poll = 3 * time.Millisecond
	ctx, cancel := context.WithTimeout(e.ctx, longest)
	defer cancel()
	for read := make([]int, len(e.nodes)); ; {
		for node := range e.nodes {
			log := e.Cluster.Log(node)
			for _, step := range steps {
				if read[node] > 0 && strings.Contains(log[min(read[node], len(log)):], step) {
					return node, step
				}
			}
			read[node] = len(log)
		}
		if !wait.For(ctx, poll) {
			return 0, ""
		}
	}
}
