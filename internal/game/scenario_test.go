package game_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/game"
)

var rewrite = flag.Bool("rewrite", false, "rewrite the answers in testdata")

// TestScenarios plays each file of testdata/scenarios with the sample catalog.
// A line is a comment or one of these steps:
//
//	COMMAND INTENT
//	script CAPABILITY,… spend|grant JSON; …
//	sync | show | new player | as player | as server
//	wait DURATION
//	catalog OLD => NEW
//
// The indented lines after a step are its answer, and each snapshot that it
// changed, with the revision. Ids are shown, and may be written, as #1, #2 and so on.
func TestScenarios(t *testing.T) {
	paths, _ := filepath.Glob("testdata/scenarios/*.txt")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			steps, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			s := &scenario{world: newWorld(t, sampleCatalog(t))}
			for line := range strings.Lines(string(steps)) {
				if !strings.HasPrefix(line, " ") {
					s.out.WriteString(line)
					s.step(strings.TrimSpace(line))
				}
			}
			golden(t, path, s.out.String())
		})
	}
}

// golden compares got with a file, or with -rewrite puts it there.
func golden(t *testing.T, path, got string) {
	t.Helper()
	if *rewrite {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	expect.Equal(t, "the output", got, string(want))
}

type scenario struct {
	*world
	out strings.Builder
	ids []string
}

func (s *scenario) step(line string) {
	if line == "" || line[0] == '#' {
		return
	}
	for i, id := range slices.Backward(s.ids) {
		line = strings.ReplaceAll(line, "#"+strconv.Itoa(i+1), id)
	}
	before := map[string]string{}
	for _, name := range s.rules.game.Capabilities() {
		before[name] = string(s.stored(name).Document.Snapshot)
	}
	verb, rest, _ := strings.Cut(line, " ")
	switch verb {
	case "wait":
		duration, err := time.ParseDuration(rest)
		if err != nil {
			s.t.Fatal(err)
		}
		s.now = s.now.Add(duration)
	case "catalog":
		old, replacement, _ := strings.Cut(strings.ReplaceAll(rest, `\n`, "\n"), " =>")
		s.deploy(replaced(s.t, s.catalog, old, strings.TrimPrefix(replacement, " ")))
		return
	case "new":
		s.space += "+"
		s.deploy(sampleCatalog(s.t))
		return
	case "as":
		s.caller.Roles = []string{rest}
	case "show":
		clear(before)
	case "sync":
		s.sync()
	case "script":
		s.answer(s.play(rest))
	default:
		s.answer(s.call(verb, rest))
	}
	for _, name := range s.rules.game.Capabilities() {
		if after := s.stored(name); string(after.Document.Snapshot) != before[name] {
			s.print("%s@%d %s", name, after.Revision, after.Document.Snapshot)
		}
	}
}

func (s *scenario) play(line string) answer {
	policy, calls, _ := strings.Cut(line, " ")
	return s.script(strings.Split(policy, ","), func(_ *engine.Tx, play *game.Play) (outcome []byte, err error) {
		for call := range strings.SplitSeq(calls, "; ") {
			if cost, spends := strings.CutPrefix(call, "spend "); spends {
				err = play.Spend([]byte(cost))
			} else {
				outcome, err = play.Grant([]byte(strings.TrimPrefix(call, "grant ")))
			}
			if err != nil {
				break
			}
		}
		return outcome, err
	})
}

func (s *scenario) answer(a answer) {
	switch {
	case a.Problem != nil:
		s.print("error %s: %s", a.code, a.message)
	case a.code != "":
		s.print("refused %s: %s", a.code, a.message)
	default:
		s.print("ok %s", a.Envelope.Output)
	}
}

var idPattern = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

func (s *scenario) print(format string, args ...any) {
	line := idPattern.ReplaceAllStringFunc(fmt.Sprintf(format, args...), func(id string) string {
		if !slices.Contains(s.ids, id) {
			s.ids = append(s.ids, id)
		}
		return "#" + strconv.Itoa(slices.Index(s.ids, id)+1)
	})
	s.out.WriteString("  " + strings.TrimSpace(line) + "\n")
}
