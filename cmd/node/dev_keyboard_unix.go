//go:build unix

package main

import (
	"os/signal"
	"syscall"
)

// surviveBackgroundReads makes reading the terminal from `synod dev &` fail,
// where it would otherwise suspend dev.
func surviveBackgroundReads() {
	signal.Ignore(syscall.SIGTTIN)
}
