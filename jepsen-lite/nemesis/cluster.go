package nemesis

import (
	"time"

	"github.com/synodsync/synod/internal/testcluster"
)

// Cluster is what can be done to nodes of any kind. They are numbered from 0. No
// two calls for one node overlap, apart from those for its network.
type Cluster interface {
	Admin() *testcluster.Client
	// Log returns what a node has logged, in all its runs.
	Log(node int) string

	Start(node int) error
	// Exit returns why a node that was started has ended by itself, or nil.
	Exit(node int) error
	// Kill ends nodes as kill -9 does, and Stop as SIGTERM does.
	Kill(nodes ...int) error
	Stop(node int) error

	// Shape replaces all cuts and delays.
	Shape(links []Link) error
	// DropReplies makes connections between nodes break now and then, with a reply
	// on its way.
	DropReplies(on bool) error

	// SetRoom sets how much of a node's disk is free.
	SetRoom(node int, room Room) error

	// These are for nodes that are not running.
	Wipe(node int) error
	Readdress(node int) error
	SwapAddresses(a, b int) error
	// Corrupt damages the largest file that matches a pattern, this many hundredths
	// of the way through it. It reports whether there was one.
	Corrupt(node int, pattern string, percent int) bool
}

// Link is what happens to packets from one node to another. With no delay, they are lost.
type Link struct {
	From, To int
	Delay    time.Duration
}

// Room is an amount of free space.
type Room int

// The amounts of free space. A node takes no new writes when it is Short, and
// copies none when it is Full. When there is None, its own writes fail.
const (
	Roomy Room = iota
	Short
	Full
	None
)

func (r Room) String() string { return [...]string{"roomy", "short", "full", "no byte free"}[r] }

// Processes is a cluster whose nodes can be frozen.
type Processes interface {
	Pause(node int)
	Resume(node int)
}

// Hardware is a cluster whose nodes have simulated disks and clocks.
type Hardware interface {
	// PowerOff ends nodes, and keeps about this many hundredths of their unsynced writes.
	PowerOff(nodes []int, percent int, seed uint64) error
	StallDisk(node int)
	FailDisk(node int)
	MendDisk(node int)
	SetClock(node int, offset time.Duration)
}
