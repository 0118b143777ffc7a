//go:build manual && unix

package manual

import (
	"fmt"
	"strings"
	"testing"

	"github.com/synodsync/synod/internal/expect"
)

func TestReadme(t *testing.T) {
	r := newReader(t)
	expect.Must(t, r.follow(read(t, "README.md")))

	// The page ends with an archive's binary running outside the checkout.
	commit := r.must("git rev-parse HEAD")[:12]
	expect.Contains(t, r.must("synod version"), commit)
	expect.Contains(t, r.must("cd dist && shasum -a 256 -c SHA256SUMS"), ".tar.gz: OK")
	expect.Equal(t, "what git sees", r.must("git status --short"), "")
	expect.Equal(t, "the archive", r.must("cd ~/synod-linux-amd64 && LC_ALL=C ls"), "LICENSE\nREADME.md\nsynod")
	expect.Contains(t, r.must("./synod version"), commit)
	expect.Contains(t, r.must(`./synod put s notes n '{"from": "an archive"}' && ./synod get s notes n`), `{"from":"an archive"}`)
	expect.Contains(t, r.must("curl -fsS http://127.0.0.1:7402/openapi.json"), `"openapi": "3.1.0"`)
}

func TestTutorial(t *testing.T) {
	expect.Must(t, newReader(t).follow(read(t, "docs/tutorial.md")))
}

func TestAWrongPageFails(t *testing.T) {
	for markdown, want := range map[string]string{
		"```sh\nfalse\necho on\n```":           "line 1: this failed",
		"```sh\nfalse && true\n```":            "line 1: this failed",
		"```sh\necho 1\n```\n```json\n2\n```":  "line 4: the output is:\n1",
		"```console\n$ echo 1\n1\n$ echo\n```": "line 1: the output of echo is",
		"```sh cluster\necho ready\n```":       "line 1: this failed",
		"```python\npass\n```":                 "cannot be checked",
	} {
		r := &reader{t: t, checkout: t.TempDir(), localize: strings.NewReplacer()}
		r.shell = openTerminal(t, r.checkout, nil)
		expect.Contains(t, fmt.Sprint(r.follow(markdown)), want)
	}
}
