package nemesis

// The lanes of faults.
const (
	nodes      = "nodes"
	network    = "network"
	disks      = "disks"
	messages   = "replies and clocks"
	membership = "membership"
)

// Lanes lists the lanes.
func Lanes() []string { return []string{nodes, network, disks, messages, membership} }

type fault struct {
	name, lane string
	inject     func(*episode)
	// needs, if set, says whether a cluster can suffer it.
	needs func(Cluster) bool
}

func is[T any](c Cluster) bool {
	_, ok := c.(T)
	return ok
}

func catalog() []fault {
	return []fault{
		{"kill-one", nodes, func(e *episode) { e.kill(e.victims(one)) }, nil},
		{"kill-most", nodes, func(e *episode) { e.kill(e.victims(most)) }, nil},
		{"kill-all", nodes, func(e *episode) { e.kill(e.victims(all)) }, nil},
		{"ambush", nodes, (*episode).ambush, nil},
		{"restart", nodes, (*episode).restart, nil},
		{"pause", nodes, (*episode).pause, is[Processes]},
		{"power-loss", nodes, func(e *episode) { e.powerOff(e.victims(all), 0) }, is[Hardware]},
		{"torn-writes", nodes, func(e *episode) { e.powerOff(e.victims(e.anyShare()), e.random.IntN(100)) }, is[Hardware]},
		{"new-addresses", nodes, (*episode).readdress, nil},
		{"swapped-addresses", nodes, (*episode).swapAddresses, nil},

		{"partition-leader", network, (*episode).isolateLeader, nil},
		{"partition-halves", network, (*episode).split, nil},
		{"partition-one-way", network, (*episode).cutOneWay, nil},
		{"partition-bridge", network, (*episode).bridge, nil},
		{"partition-flapping", network, (*episode).flap, nil},
		{"delay", network, (*episode).delay, nil},

		{"disk-stall", disks, (*episode).stallDisk, is[Hardware]},
		{"disk-failure", disks, (*episode).failDisk, is[Hardware]},
		{"disk-full", disks, (*episode).fillDisks, nil},
		{"disk-corruption", disks, (*episode).corrupt, nil},
		{"wipe", disks, (*episode).wipe, nil},

		{"lost-client-replies", messages, (*episode).dropClientReplies, nil},
		{"lost-peer-replies", messages, (*episode).dropPeerReplies, nil},
		{"clock-jump", messages, (*episode).jumpClocks, is[Hardware]},

		{"join", membership, (*episode).join, nil},
		{"drain", membership, (*episode).drain, nil},
		{"death", membership, (*episode).die, nil},
	}
}

// Faults lists the names of all faults.
func Faults() (names []string) {
	for _, f := range catalog() {
		names = append(names, f.name)
	}
	return names
}
