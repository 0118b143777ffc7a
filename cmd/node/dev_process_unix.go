//go:build unix && !linux

package main

import "syscall"

// childAttributes gives a node a group of its own. It then hears of Ctrl-C only
// once, from dev: a second signal would cut its clean stop short.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true}
}
