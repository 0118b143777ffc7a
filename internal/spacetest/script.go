package spacetest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	sectionPrefix = "== "
	inputPrefix   = "|"
	outputPrefix  = "  "
)

// RunScripts runs each file that matches pattern, and compares the outputs in it
// with what happens. With rewrite, it stores what happens instead.
func RunScripts(t *testing.T, pattern string, rewrite bool) {
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no scripts match %s: %v", pattern, err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) { runFile(t, path, rewrite) })
	}
}

func runFile(t *testing.T, path string, rewrite bool) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	sections := strings.Split(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n"+sectionPrefix)
	if len(sections) == 1 {
		t.Fatalf("%s has no section after its opening comment", path)
	}
	for i, section := range sections[1:] {
		title, want, _ := strings.Cut(section, "\n")
		t.Run(title, func(t *testing.T) {
			got := NewClient(Open(t, Options{CacheBytes: 1 << 20, HoldBytes: 1 << 20})).Play(want)
			sections[1+i] = title + "\n" + got
			if diff := cmp.Diff(strings.Split(want, "\n"), strings.Split(got, "\n")); diff != "" && !rewrite {
				t.Errorf("%s (-want +got):\n%s", path, diff)
			}
		})
	}
	if rewrite && !t.Failed() {
		if err := os.WriteFile(path, []byte(strings.Join(sections, "\n"+sectionPrefix)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// Play runs a script's steps, and returns it with each step's output in place.
func (c *Client) Play(script string) string {
	c.tb.Helper()
	var played []string
	for lines := strings.Split(script, "\n"); len(lines) > 0; {
		line := lines[0]
		if lines = lines[1:]; strings.HasPrefix(line, outputPrefix) {
			continue
		}
		if played = append(played, line); line == "" || line[0] == '#' {
			continue
		}
		step := line
		for ; len(lines) > 0 && strings.HasPrefix(lines[0], inputPrefix); lines = lines[1:] {
			played = append(played, lines[0])
			step += "\n" + strings.TrimPrefix(lines[0][len(inputPrefix):], " ")
		}
		for _, output := range c.Do(step) {
			played = append(played, outputPrefix+output)
		}
	}
	return strings.Join(played, "\n")
}
