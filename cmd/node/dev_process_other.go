//go:build !unix

package main

import "syscall"

// childAttributes leaves a node in dev's process group. Nothing here ties a
// child's life to its parent's, and this way it at least ends with the terminal.
func childAttributes() *syscall.SysProcAttr {
	return nil
}
