//go:build manual && unix

package manual

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/process"
)

// prompt ends the output of each command.
const prompt = '\x00'

// terminal is a shell that keeps its folder and variables from one command to
// the next. It ends at the first that fails.
type terminal struct {
	keyboard io.Writer
	output   *bufio.Reader
	errors   testcluster.Log
	// close waits for all that was started in the terminal to end.
	close func()
}

func openTerminal(t *testing.T, dir string, env []string) *terminal {
	t.Helper()
	term := new(terminal)
	shell := process.Command(t.Context(), "bash", "-e", "-o", "pipefail")
	shell.Dir, shell.Env, shell.Stderr = dir, append(shell.Env, env...), &term.errors
	// In a process group of its own, its Ctrl-C reaches nothing else.
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// Killing the shell would leave what it started running.
	shell.Cancel = nil
	keyboard, inErr := shell.StdinPipe()
	output, outErr := shell.StdoutPipe()
	expect.Must(t, inErr, outErr, shell.Start())
	term.keyboard, term.output = keyboard, bufio.NewReader(output)
	term.close = sync.OnceFunc(func() {
		// Neither error is news: the shell may have ended, or end by the signal.
		_ = keyboard.Close()
		// It also waits for each process that shares the shell's standard error.
		_ = shell.Wait()
	})
	t.Cleanup(term.close)
	return term
}

// run returns the command's standard output.
func (term *terminal) run(command string) (string, error) {
	// set -e passes over a failure on the left of &&, so the status is checked too.
	if _, err := fmt.Fprintf(term.keyboard, "{\n%s\n} </dev/null; test $? = 0; printf '\\0'\n", command); err != nil {
		return "", err
	}
	output, err := term.output.ReadString(prompt)
	if err != nil {
		return "", term.failure(command, output)
	}
	return strings.TrimSuffix(output, string(prompt)), nil
}

// start leaves the command running, once it has printed a line with this text. It
// gets Ctrl-C when the keyboard closes, which happens even if the test is killed.
func (term *terminal) start(command, text string) error {
	_, err := fmt.Fprintf(term.keyboard, "{ cat; kill -INT 0; } <&0 >/dev/null 2>&1 & {\n%s\n} </dev/null; exit\n", command)
	var output, line string
	for err == nil {
		if line, err = term.output.ReadString('\n'); strings.Contains(line, text) {
			return nil
		}
		output += line
	}
	return term.failure(command, output)
}

func (term *terminal) failure(command, output string) error {
	return fmt.Errorf("this failed:\n%s\n%s%s", command, output, term.errors.String())
}
