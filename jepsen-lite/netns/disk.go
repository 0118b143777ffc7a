//go:build linux

package netns

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/synodsync/synod/jepsen-lite/nemesis"
)

// A node keeps a quarter of so small a disk in reserve, and calls it full at an eighth.
const diskBytes = 320 << 20

// disk is the folder on which a node's file system is mounted. It is in memory:
// a killed process loses nothing that it wrote, so syncs would only cost time.
type disk string

func (d disk) mount() error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	return syscall.Mount("tmpfs", string(d), "tmpfs", 0, fmt.Sprintf("size=%d", diskBytes))
}

func (d disk) data() string { return filepath.Join(string(d), "data") }

// setRoom takes up space with a file beside the node's data.
func (d disk) setRoom(room nemesis.Room) error {
	path := filepath.Join(string(d), "ballast")
	if room == nemesis.Roomy {
		return os.RemoveAll(path)
	}
	ballast, err := os.Create(path)
	if err != nil {
		return err
	}
	defer ballast.Close()
	left := [...]int64{nemesis.Short: diskBytes / 5, nemesis.Full: diskBytes / 10, nemesis.None: 0}[room]
	// The node writes meanwhile, so what was free a moment ago may not be.
	for size := int64(0); ; {
		var usage syscall.Statfs_t
		if err := syscall.Statfs(path, &usage); err != nil {
			return err
		}
		step := min(int64(usage.Bavail)*int64(usage.Bsize)-left, diskBytes/16) //nolint:unconvert // Bsize is narrower on some processors.
		if step <= 0 {
			return nil
		}
		switch err := syscall.Fallocate(int(ballast.Fd()), 0, size, step); {
		case err == nil:
			size += step
		case !errors.Is(err, syscall.ENOSPC) && !errors.Is(err, syscall.EINTR):
			return err
		}
	}
}
