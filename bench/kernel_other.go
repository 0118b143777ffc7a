//go:build !linux

package main

import "syscall"

// dieWithParent has no kernel support here: nodes end with the benchmark unless
// it is killed outright.
func dieWithParent() *syscall.SysProcAttr { return nil }

func checkDisk(string) error { return nil }
