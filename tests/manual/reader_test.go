//go:build manual && unix

package manual

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster/process"
)

// copyCheckout commits the working tree, as it is, to a new repository in $checkout.
const copyCheckout = `
git ls-files -z --cached --others --exclude-standard | while IFS= read -r -d '' file; do
	if [ -e "$file" ]; then printf '%s\0' "$file"; fi
done | tar -cf - --null -T - | tar -xf - -C "$checkout"
cd "$checkout"
git init -q
git add .
git -c user.name=reader -c user.email=reader@example.com -c commit.gpgsign=false commit -q --no-verify -m Copy`

var saveAs = regexp.MustCompile("Save this as `(.+)`:$")

// reader follows a page, in a copy of the checkout and on ports of its own.
type reader struct {
	t        *testing.T
	checkout string
	env      []string
	// localize fits a page to this reader.
	localize       *strings.Replacer
	shell, cluster *terminal
	// output is that of the last block.
	output string
}

func newReader(t *testing.T) *reader {
	t.Helper()
	ports, err := process.ReservePorts(3)
	expect.Must(t, err)
	t.Cleanup(ports.Release)
	port := func(node int) string { return strconv.Itoa(ports.First + node) }
	checkout, home, bin := t.TempDir(), t.TempDir(), t.TempDir()
	r := &reader{t: t, checkout: checkout, localize: strings.NewReplacer(
		"~/", home+"/", "/path/to/synod", checkout, "linux-amd64", runtime.GOOS+"-"+runtime.GOARCH,
		":7400", ":"+port(0), ":7401", ":"+port(1), ":7402", ":"+port(2),
	)}
	r.env = []string{
		"SYNOD_PORT=" + port(0), "SYNOD_URL=http://127.0.0.1:" + port(0), "no_proxy=127.0.0.1," + os.Getenv("no_proxy"),
		"GOBIN=" + bin, "PATH=" + bin + ":" + os.Getenv("PATH"), "PLATFORMS=" + runtime.GOOS + "/" + runtime.GOARCH,
		// With it, Go's cache serves a checkout in any folder.
		"GOFLAGS=" + os.Getenv("GOFLAGS") + " -trimpath",
		"npm_config_prefer_offline=true", "npm_config_audit=false", "npm_config_update_notifier=false",
	}
	r.shell = openTerminal(t, root, append([]string{"checkout=" + checkout}, r.env...))
	r.must(copyCheckout + "\nunset checkout")
	return r
}

// must runs a command of the test's own in the reader's shell.
func (r *reader) must(command string) string {
	r.t.Helper()
	output, err := r.shell.run(r.localize.Replace(command))
	expect.Must(r.t, err)
	return strings.TrimSpace(output)
}

func (r *reader) follow(markdown string) error {
	for _, b := range parse(r.localize.Replace(markdown)).blocks {
		if err := r.step(b); err != nil {
			return fmt.Errorf("line %d: %w", b.line, err)
		}
	}
	return nil
}

func (r *reader) step(b block) (err error) {
	switch path := saveAs.FindStringSubmatch(b.lead); {
	case path != nil:
		return os.WriteFile(filepath.Join(r.must("pwd"), path[1]), []byte(b.text), 0o600)
	case b.info == "sh":
		r.output, err = r.shell.run(b.text)
		return err
	case b.info == "json" && !strings.HasSuffix(r.output, b.text):
		return fmt.Errorf("the output is:\n%s", r.output)
	case b.info == "json":
		return nil
	case b.info == "console":
		return r.replay(b.text)
	case b.info == "sh cluster":
		if r.cluster != nil {
			r.cluster.close()
		}
		r.cluster = openTerminal(r.t, r.checkout, r.env)
		return r.cluster.start(b.text, "Ctrl-C stops them all")
	}
	return fmt.Errorf("a block of the kind %q cannot be checked", b.info)
}

func (r *reader) replay(transcript string) error {
	for _, exchange := range regexp.MustCompile(`(?m)^\$ `).Split(transcript, -1)[1:] {
		command, want, _ := strings.Cut(exchange, "\n")
		got, err := r.shell.run(command)
		if err != nil {
			return err
		}
		if got != want {
			return fmt.Errorf("the output of %s is:\n%s", command, got)
		}
	}
	return nil
}
