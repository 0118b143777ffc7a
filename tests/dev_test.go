//go:build unix

package tests

import (
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/internal/testcluster/process"
)

// devRun is a running `synod dev`.
type devRun struct {
	output   testcluster.Log
	keyboard io.Writer
	stop     func() error
}

func startDev(t *testing.T, dir string, port int) *devRun {
	t.Helper()
	dev := new(devRun)
	cmd := process.Command(t.Context(), process.Binary(t), "dev", "--dir", dir, "--port", strconv.Itoa(port))
	cmd.Stdout, cmd.Stderr = &dev.output, &dev.output
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGINT) }
	keyboard, err := cmd.StdinPipe()
	expect.Must(t, err, cmd.Start())
	dev.keyboard, dev.stop = keyboard, sync.OnceValue(func() error {
		// It fails only if dev has ended, and then Wait says how.
		_ = cmd.Cancel()
		return cmd.Wait()
	})
	t.Cleanup(func() {
		if _ = dev.stop(); t.Failed() {
			t.Log(dev.output.String())
		}
	})
	must.AwaitLog(t, &dev.output, "Ctrl-C stops them all", 1)
	return dev
}

// line returns the command in dev's guide that matches a pattern.
func (d *devRun) line(t *testing.T, pattern string) string {
	t.Helper()
	line := regexp.MustCompile(`(?m)^  ` + pattern + `.*$`).FindString(d.output.String())
	if line == "" {
		t.Fatalf("dev printed no line like %q", pattern)
	}
	return line
}

// paste runs a line in a shell until its output has what is wanted.
func paste(t *testing.T, line, want string) {
	t.Helper()
	must.Await(t, func() error {
		if output, err := run(t, "sh", "-c", "export no_proxy=127.0.0.1;"+line); err != nil || !strings.Contains(output, want) {
			return fmt.Errorf("%s lacks %q: %s", line, want, output)
		}
		return nil
	})
}

func TestDevDoesWhatItsGuideSays(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("the guide's lines need curl")
	}
	ports, err := process.ReservePorts(3)
	expect.Must(t, err)
	t.Cleanup(ports.Release)
	dir := filepath.Join(t.TempDir(), "it's a folder")
	const push, read, note = `curl .*/push `, `curl .*/records/`, `"title":"Hello, Synod"`

	dev := startDev(t, dir, ports.First)
	paste(t, dev.line(t, push), `"status":"applied"`)
	paste(t, dev.line(t, read), note)
	paste(t, dev.line(t, `.* status --url`), "n1,n2,n3")

	// The line names the process of a node that this run of dev started.
	_, err = run(t, "sh", "-c", dev.line(t, `kill -9 \d+`))
	expect.Must(t, err)
	must.AwaitLog(t, &dev.output, "n3 stopped", 1)
	paste(t, dev.line(t, push), `"replayed":true`)
	paste(t, dev.line(t, read), note)
	_, err = io.WriteString(dev.keyboard, "\n")
	expect.Must(t, err)
	must.AwaitLog(t, &dev.output, "n3 is back", 1)
	expect.Must(t, dev.stop())

	dev = startDev(t, dir, ports.First)
	paste(t, dev.line(t, read), note)
	expect.Must(t, dev.stop())
}
