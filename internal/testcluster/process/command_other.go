//go:build unix && !linux

package process

import "syscall"

func childAttributes() *syscall.SysProcAttr { return nil }
