package main

import (
	"fmt"
	"syscall"
)

// dieWithParent ends a node even if the benchmark is killed outright.
func dieWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}

// checkDisk refuses a folder in memory, where a sync would cost nothing.
func checkDisk(dir string) error {
	const tmpfsMagic = 0x01021994
	var fs syscall.Statfs_t
	if err := syscall.Statfs(dir, &fs); err != nil {
		return fmt.Errorf("-dir %s: %w", dir, err)
	}
	if fs.Type == tmpfsMagic {
		return fmt.Errorf("-dir %s is in memory; name a folder on a disk", dir)
	}
	return nil
}
