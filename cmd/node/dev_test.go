//go:build unix

package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// TestStandInNode is the process that these tests have dev start in place of
// serve. It is ready at once, and fails if its data folder is a file.
func TestStandInNode(t *testing.T) {
	args := flag.Args()
	if len(args) == 0 || args[0] != "serve" {
		t.Skip("runs only as a child of dev")
	}
	value := func(name string) string { return args[slices.Index(args, name)+1] }
	fmt.Printf("founders %s, inherited %v\n", value("--founders"), slices.ContainsFunc(os.Environ(), isSynodVariable))
	if slices.Contains(args, "--jwt-secret-file") {
		fmt.Println("users' secret in", value("--jwt-secret-file"))
	}
	err := os.MkdirAll(value("--data-dir"), 0o700)
	if err == nil {
		err = http.ListenAndServe(value("--http"), http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	}
	fmt.Fprintln(os.Stderr, errorPrefix+err.Error())
	os.Exit(1)
}

func standInExecutable(t *testing.T) string {
	t.Helper()
	path := tempFile(t, "#!/bin/sh\nexec "+shellQuote(os.Args[0])+` -test.run='^TestStandInNode$' "$@"`)
	if err := os.Chmod(path, 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

// devOnFreePorts returns a dev of two nodes, in a folder with an awkward name.
func devOnFreePorts(t *testing.T) devCommand {
	t.Helper()
	var ports heldPorts
	defer ports.release()
	for {
		address, err := ports.holdTCP(t.Context(), anyLoopbackPort)
		if err != nil {
			t.Fatal(err)
		}
		port, _ := strconv.Atoi(strings.TrimPrefix(address, loopback+":"))
		if _, err := ports.holdTCP(t.Context(), fmt.Sprintf("%s:%d", loopback, port+1)); err == nil {
			return devCommand{Dir: filepath.Join(t.TempDir(), `it's $a "dir"`), Port: port, Nodes: 2}
		}
	}
}

// runningDev is a dev in the background, and its screen.
type runningDev struct {
	stop func() error

	mu     sync.Mutex
	screen strings.Builder
}

func startStandInDev(t *testing.T, command devCommand, in io.Reader) *runningDev {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	executable, ended := standInExecutable(t), make(chan error, 1)
	d := &runningDev{stop: sync.OnceValue(func() error { cancel(); return <-ended })}
	go func() { ended <- command.runWith(ctx, &console{in: in, out: d, err: d}, executable) }()
	t.Cleanup(func() { _ = d.stop() })
	d.await(t, "Synod is ready")
	return d
}

func (d *runningDev) Write(p []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.screen.Write(p)
}

// await returns the last group of pattern, once it is on the screen.
func (d *runningDev) await(t *testing.T, pattern string) string {
	t.Helper()
	re := regexp.MustCompile(pattern)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		d.mu.Lock()
		screen := d.screen.String()
		d.mu.Unlock()
		if match := re.FindStringSubmatch(screen); match != nil {
			return match[len(match)-1]
		}
		if time.Now().After(deadline) {
			t.Fatalf("no %s in:\n%s", pattern, screen)
		}
	}
}

func (d *runningDev) pid(t *testing.T, linePattern string) int {
	t.Helper()
	pid, _ := strconv.Atoi(d.await(t, linePattern+`.* pid (\d+)`))
	return pid
}

func failureOf(t *testing.T, command devCommand) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	return fmt.Sprint(command.runWith(ctx, &console{in: strings.NewReader(""), out: io.Discard, err: io.Discard}, standInExecutable(t)))
}

func privateFile(t *testing.T, dir, name string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if info, err := os.Stat(path); err != nil || info.Mode() != 0o600 {
		t.Fatalf("%s is not private: %v, %v", path, info, err)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestDevOutlivesAKilledNodeAndRestartsItOnEnter(t *testing.T) {
	t.Setenv("SYNOD_ADVERTISE", "elsewhere")
	in, keyboard := io.Pipe()
	defer keyboard.Close()
	dev := startStandInDev(t, devOnFreePorts(t), in)
	dev.await(t, `n2 \| founders n1,n2, inherited false`)
	n1 := dev.pid(t, "  n1  ")

	if err := syscall.Kill(dev.pid(t, "  n2  "), syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	dev.await(t, `n2 stopped \(signal: killed\). The others keep running.`)
	fmt.Fprintln(keyboard)
	n2 := dev.pid(t, "n2 is back")

	alive := func() []bool { return []bool{syscall.Kill(n1, 0) == nil, syscall.Kill(n2, 0) == nil} }
	before, err := alive(), dev.stop()
	if diff := cmp.Diff([][]bool{{true, true}, {false, false}}, [][]bool{before, alive()}); diff != "" || err != nil {
		t.Error(diff, err)
	}
}

func TestDevPassesTheUsersSecretToItsNodes(t *testing.T) {
	command := devOnFreePorts(t)
	command.JWTSecretFile = "backend secret"
	dev := startStandInDev(t, command, strings.NewReader(""))
	dev.await(t, `n1 \| users' secret in backend secret`)
	dev.await(t, `n2 \| users' secret in backend secret`)
}

func TestDevFolder(t *testing.T) {
	command := devOnFreePorts(t)
	dev := startStandInDev(t, command, strings.NewReader(""))
	files := func() []string {
		return []string{privateFile(t, command.Dir, "secret"), privateFile(t, command.Dir, "token")}
	}
	first := files()
	if id := identityOf(t, filepath.Join(command.Dir, "secret"), first[1]); !id.Admin {
		t.Errorf("the token is no admin's: %+v", id)
	}

	header, err := exec.CommandContext(t.Context(), "sh", "-c", "printf %s "+dev.await(t, `curl -H (.*) http.*/push`)).Output()
	if want := "Authorization: Bearer " + strings.TrimSpace(first[1]); err != nil || string(header) != want {
		t.Errorf("the curl line sends %q, %v", header, err)
	}

	if got := failureOf(t, command); !strings.Contains(got, "is in use by another `synod dev`") {
		t.Errorf("a second dev: %s", got)
	}
	if err := dev.stop(); err != nil {
		t.Fatal(err)
	}
	smaller := command
	smaller.Nodes = 1
	if got := failureOf(t, smaller); !strings.Contains(got, "founded with --nodes 2, not 1") {
		t.Errorf("fewer nodes: %s", got)
	}
	if diff := cmp.Diff(first, files()); diff != "" {
		t.Errorf("refused runs changed the folder: %s", diff)
	}

	startStandInDev(t, command, strings.NewReader(""))
	if files()[0] != first[0] {
		t.Error("the secret was not kept")
	}
}

func TestDevEndsWithTheMessageOfAFailedNode(t *testing.T) {
	command := devOnFreePorts(t)
	dataDir := filepath.Join(command.Dir, "n2")
	if err := os.Mkdir(command.Dir, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(dataDir, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if got, want := failureOf(t, command), "n2 cannot start: mkdir "+dataDir+": not a directory"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestDevNamesATakenPort(t *testing.T) {
	command := devOnFreePorts(t)
	address := fmt.Sprintf("%s:%d", loopback, command.Port+1)
	listener, err := net.Listen("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	want := "n2 cannot start: listen tcp " + address + ": bind: address already in use; choose another --port"
	if got := failureOf(t, command); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
