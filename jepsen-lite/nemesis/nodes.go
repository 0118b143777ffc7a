package nemesis

import (
	"time"

	"github.com/synodsync/synod/internal/wait"
)

func (e *episode) kill(victims []int) {
	defer e.claim(victims...)()
	e.begin("%s", names(victims...))
	e.down(e.Cluster.Kill(victims...), victims...)
	e.endure()
}

func (e *episode) restart() {
	victim := e.victims(one)[0]
	defer e.claim(victim)()
	if !e.nodes[victim].up {
		return
	}
	e.begin("%s, gracefully", names(victim))
	e.noteExit(e.nodes[victim], e.Cluster.Stop(victim))
	e.down(nil, victim)
	e.endure()
}

func (e *episode) pause() {
	const electionTime = 700 * time.Millisecond
	victims, processes := e.victims(e.anyShare()), e.Cluster.(Processes)
	defer e.claim(victims...)()
	e.begin("%s", names(victims...))
	for _, victim := range victims {
		processes.Pause(victim)
		defer processes.Resume(victim)
	}
	wait.For(e.ctx, electionTime)
	e.endure()
}

func (e *episode) powerOff(victims []int, percent int) {
	seed := e.random.Uint64()
	defer e.claim(victims...)()
	e.begin("%s, keeping %d%% of unsynced writes", names(victims...), percent)
	e.down(e.Cluster.(Hardware).PowerOff(victims, percent, seed), victims...)
	wait.For(e.ctx, min(e.length, longest)/4)
}

func (e *episode) readdress() {
	victims := e.victims(e.anyShare())
	defer e.claim(victims...)()
	e.begin("%s", names(victims...))
	e.down(e.Cluster.Kill(victims...), victims...)
	for _, victim := range victims {
		e.must(e.Cluster.Readdress(victim))
	}
}

func (e *episode) swapAddresses() {
	victims := e.victims([]share{most, all}[e.random.IntN(2)])
	defer e.claim(victims...)()
	e.begin("%s", names(victims...))
	e.down(e.Cluster.Kill(victims...), victims...)
	for _, other := range victims[1:] {
		e.must(e.Cluster.SwapAddresses(victims[0], other))
	}
}

func (e *episode) jumpClocks() {
	victims, hardware := e.victims(e.anyShare()), e.Cluster.(Hardware)
	// Clients' tokens last a day.
	offsets := []time.Duration{time.Second, 5 * time.Minute, 12 * time.Hour}
	offset := offsets[e.random.IntN(len(offsets))] * time.Duration(1-2*e.random.IntN(2))
	e.begin("%s by %s", names(victims...), offset)
	for _, victim := range victims {
		hardware.SetClock(victim, offset)
		defer hardware.SetClock(victim, 0)
	}
	e.endure()
}
