package process

import "syscall"

// childAttributes ends a child even when a test times out and skips its cleanup.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
