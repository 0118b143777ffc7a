//go:build linux

// Package netns offers the nemesis a cluster of real synod processes, each in a
// network namespace of its own and on a disk of its own.
//
// A run takes place in a sandbox: a process with private network and mount
// namespaces, which is the router between the nodes. Its links, rules, names and
// disks cannot be seen from the machine, and no packet can leave it. The kernel
// frees them all when the run ends, however it ends, so none is ever left behind.
package netns

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// Sandbox makes a command run in a sandbox, and end when this process does.
func Sandbox(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNET | syscall.CLONE_NEWNS, Pdeathsig: syscall.SIGKILL}
}

// Check says what this machine lacks to run real processes, if anything.
func Check() error {
	for _, tool := range [][2]string{{"ip", "iproute2"}, {"nft", "nftables"}} {
		if _, err := exec.LookPath(tool[0]); err != nil {
			return fmt.Errorf("real processes need the %s command: install %s, and have it on the PATH", tool[0], tool[1])
		}
	}
	probe := exec.Command("nft", "add table ip probe")
	Sandbox(probe)
	switch output, err := probe.CombinedOutput(); {
	case errors.Is(err, syscall.EPERM):
		return errors.New("real processes need to make network namespaces: run as root, or in a container with CAP_SYS_ADMIN and CAP_NET_ADMIN")
	case err != nil:
		return fmt.Errorf("real processes need network namespaces and nftables in the kernel: %w: %s", err, bytes.TrimSpace(output))
	}
	if _, err := os.Stat(tunDevice); err != nil {
		return fmt.Errorf("real processes need %s to delay packets: %w", tunDevice, err)
	}
	return nil
}

// furnish gives the sandbox a /run of its own, where ip keeps the names of
// namespaces, and a temporary folder in it.
func furnish() error {
	// Outside a sandbox, the same would hide the machine's /run and replace its firewall.
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, face := range interfaces {
		if face.Flags&net.FlagUp != 0 {
			return fmt.Errorf("this process is not in a new sandbox: %s is up", face.Name)
		}
	}
	const temporary = "/run/tmp"
	if err := syscall.Mount("tmpfs", "/run", "tmpfs", 0, ""); err != nil {
		return fmt.Errorf("mount /run: %w", err)
	}
	return errors.Join(os.Mkdir(temporary, 0o700), os.Setenv("TMPDIR", temporary))
}

// script runs a command with lines as its input.
func script(lines []string, words ...string) error {
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Stdin = strings.NewReader(strings.Join(lines, "\n") + "\n")
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", strings.Join(words, " "), err, bytes.TrimSpace(output))
	}
	return nil
}
