package cluster

import (
	"sync/atomic"
	"time"

	"github.com/synodsync/synod/internal/wait"
)

const (
	roomInterval = 100 * time.Millisecond
	// reserveBytes is the free space below which a node takes no new writes. It
	// leaves room for flushes and compactions. A small disk reserves a quarter.
	reserveBytes = 256 << 20
)

// room is what the node knows of its disk's free space.
type room struct {
	free, total atomic.Uint64
	short, full atomic.Bool
}

// watchRoom keeps room up to date, until the node closes.
func (n *Node) watchRoom() {
	for ok := true; ok; ok = wait.For(n.ctx, wait.Tick(roomInterval)) {
		usage, err := n.config.FS.GetDiskUsage(n.config.DataDir)
		if err != nil {
			// Not every file system can tell.
			continue
		}
		reserve := min(reserveBytes, usage.TotalBytes/4)
		n.room.free.Store(usage.AvailBytes)
		n.room.total.Store(usage.TotalBytes)
		n.room.full.Store(usage.AvailBytes < reserve/2)
		// A margin keeps a disk at the edge from passing the lead back and forth.
		switch wasShort := n.room.short.Load(); {
		case !wasShort && usage.AvailBytes < reserve:
			n.room.short.Store(true)
			n.config.Log.Warn("the disk is nearly full: this node takes no new writes", "free_bytes", usage.AvailBytes)
		case wasShort && usage.AvailBytes >= reserve+reserve/16:
			n.room.short.Store(false)
			n.config.Log.Info("the disk has room again", "free_bytes", usage.AvailBytes)
		}
	}
}
