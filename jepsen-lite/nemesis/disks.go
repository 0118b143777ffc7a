package nemesis

import (
	"slices"
	"syscall"

	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/wait"
	"github.com/synodsync/synod/protocol"
)

// stallDisk claims no node, so that one may lose power with its syncs waiting.
func (e *episode) stallDisk() {
	victim, hardware := e.victims(one)[0], e.Cluster.(Hardware)
	e.begin("%s", names(victim))
	hardware.StallDisk(victim)
	e.endure()
	hardware.MendDisk(victim)
}

func (e *episode) failDisk() {
	victim, hardware, seed := e.victims(one)[0], e.Cluster.(Hardware), e.random.Uint64()
	defer e.claim(victim)()
	e.begin("%s", names(victim))
	e.excuse(victim, testcluster.ErrDisk.Error())
	hardware.FailDisk(victim)
	e.endure()
	if e.nodes[victim].up {
		e.noteExit(e.nodes[victim], e.Cluster.Exit(victim))
	}
	// What a failed sync was to write may never reach the disk.
	e.down(hardware.PowerOff([]int{victim}, 0, seed), victim)
	hardware.MendDisk(victim)
}

func (e *episode) fillDisks() {
	victims, room := e.victims(e.anyShare()), Short+Room(e.random.IntN(3))
	release := e.claim(victims...)
	e.begin("%s: %s", names(victims...), room)
	for _, victim := range victims {
		if room == None {
			e.excuse(victim, syscall.ENOSPC.Error())
		}
		e.must(e.Cluster.SetRoom(victim, room))
	}
	release()
	e.endure()
	for _, victim := range victims {
		e.must(e.Cluster.SetRoom(victim, Roomy))
	}
}

func (e *episode) wipe() {
	e.destroy(func(victim int) bool {
		e.begin("%s", names(victim))
		e.must(e.Cluster.Wipe(victim))
		return true
	})
}

func (e *episode) corrupt() {
	pattern, percent := []string{"state/*.sst", "log/*.sst"}[e.random.IntN(2)], e.random.IntN(101)
	e.destroy(func(victim int) bool {
		// Tables are first written when a node starts on a log that it has filled.
		if !e.Cluster.Corrupt(victim, pattern, percent) {
			e.record.Name = "kill-one"
			e.begin("%s", names(victim))
			return false
		}
		e.begin("%s: %s, %d%% in", names(victim), pattern, percent)
		e.excuse(victim, "corrupt")
		return true
	})
}

// destroy kills a node and has its data damaged, unless an earlier loss has yet
// to be made good. Losing two copies of three would lose the shard.
func (e *episode) destroy(damage func(victim int) (done bool)) {
	victim := e.victims(one)[0]
	defer e.claim(victim)()
	status, ok := e.latestStatus(victim)
	if !ok || member(status, victim) == nil || slices.ContainsFunc(status.Nodes, func(m protocol.Node) bool { return m.ID == e.doomed }) {
		return
	}
	if e.down(e.Cluster.Kill(victim), victim); damage(victim) {
		e.doomed = member(status, victim).ID
	}
	wait.For(e.ctx, min(e.length, longest)/4)
}
