package main

import "syscall"

// childAttributes makes a node die with dev. In a group of its own, it hears of
// Ctrl-C only once, from dev: a second signal would cut its clean stop short.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
