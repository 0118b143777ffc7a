//go:build linux

// Package rehearsal tries the chart on a real kube-apiserver and controller
// manager, and runs the pods that they yield with no kubelet.
//
// A stand-in starts the binary of the built image as each Pod object says, in a
// network namespace of its own. A Pod that asks for something the stand-in does
// not know fails the test. All of it lives in new process, mount and network
// namespaces, with no route out, so nothing is left behind however it ends.
package rehearsal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"
)

const (
	// stageVariable tells the test binary what it has been started again as.
	stageVariable = "REHEARSAL_STAGE"
	imageVariable = "REHEARSAL_IMAGE"

	// workFolder is in memory, and only in the sandbox.
	workFolder = "/run/rehearsal"
	// hostAddress is where pods reach the API server and DNS.
	hostAddress = "10.213.0.1"
	bridge      = "pods"

	// patience bounds every wait. Only a failure uses it up.
	patience     = 3 * time.Minute
	pollInterval = 100 * time.Millisecond
)

// Main runs the tests in the sandbox, with the control plane up.
func Main(runTests func() int) (status int, err error) {
	switch os.Getenv(stageVariable) {
	case "container":
		return 1, enterContainer(os.Args[1])
	case "sandbox":
		for _, step := range []func() error{furnishSandbox, unpackImage, startControlPlane, serveDNS} {
			if err := step(); err != nil {
				return 1, err
			}
		}
		return runTests(), nil
	default:
		return enterSandbox()
	}
}

func enterSandbox() (status int, err error) {
	if os.Getenv(imageVariable) == "" {
		return 1, errors.New("run these tests with `make k8s-test`, which builds the image and finds the tools")
	}
	// The signal comes when the thread that started the child ends.
	runtime.LockOSThread()
	command := exec.Command("/proc/self/exe", os.Args[1:]...)
	command.Env = append(os.Environ(), stageVariable+"=sandbox")
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	command.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWPID | syscall.CLONE_NEWNET, Unshareflags: syscall.CLONE_NEWNS, Pdeathsig: syscall.SIGKILL,
	}
	if err := command.Start(); err != nil {
		return 1, fmt.Errorf("make namespaces, which takes root (and in a container, --privileged): %w", err)
	}
	if command.Wait() != nil {
		return 1, nil //nolint:nilerr // The child has said why.
	}
	return 0, nil
}

func furnishSandbox() error {
	return errors.Join(
		syscall.Mount("proc", "/proc", "proc", 0, ""),
		syscall.Mount("tmpfs", "/run", "tmpfs", 0, "mode=0755"),
		os.Mkdir(workFolder, 0o755),
		os.Setenv("HOME", workFolder), os.Setenv("TMPDIR", workFolder),
		os.Setenv("KUBECONFIG", workFolder+"/kubeconfig"), os.Setenv("NO_PROXY", "*"),
		ip("link set lo up", "link add "+bridge+" address 02:00:00:00:00:01 type bridge",
			"addr add "+hostAddress+"/16 dev "+bridge, "link set "+bridge+" up"),
	)
}

func ip(commands ...string) error {
	for _, command := range commands {
		if _, err := run("", "ip", strings.Fields(command)...); err != nil {
			return err
		}
	}
	return nil
}

// run returns a program's standard output.
func run(input, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*patience)
	defer cancel()
	return output(exec.CommandContext(ctx, program, args...), input)
}

func output(command *exec.Cmd, input string) (string, error) {
	var complaint bytes.Buffer
	command.Stdin, command.Stderr = strings.NewReader(input), &complaint
	out, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%.200s: %w\n%s%s", strings.Join(command.Args, " "), err, out, &complaint)
	}
	return string(out), err
}

// await returns the last error of a check that never passes.
func await(check func() error) error {
	for deadline := time.Now().Add(patience); ; time.Sleep(pollInterval) {
		if err := check(); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}
