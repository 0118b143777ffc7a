package spacetest

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

// step is one line of a script, or one mutation of a push, taken apart.
type step struct {
	tb testing.TB
	// words are in order. options are the words of the form name:value.
	words   []string
	options map[string]string
	asked   map[string]bool
}

var (
	wordPattern   = regexp.MustCompile(`(?:'[^']*'|[^\s'])+`)
	optionPattern = regexp.MustCompile(`^([a-z_.]+):(.*)$`)
	runPattern    = regexp.MustCompile(`([a-z0-9])\*(\d+)`)
)

func parseStep(tb testing.TB, line string) *step {
	s := &step{tb: tb, options: map[string]string{}, asked: map[string]bool{}}
	for _, word := range wordPattern.FindAllString(line, -1) {
		if parts := optionPattern.FindStringSubmatch(word); parts != nil {
			s.options[parts[1]] = expand(parts[2])
		} else {
			s.words = append(s.words, word)
		}
	}
	return s
}

// expand drops quotes, and spells out each run such as x*100.
func expand(word string) string {
	return runPattern.ReplaceAllStringFunc(strings.ReplaceAll(word, "'", ""), func(run string) string {
		n, _ := strconv.Atoi(run[2:])
		return strings.Repeat(run[:1], n)
	})
}

// shift takes the next word, or "" if there is none.
func (s *step) shift() string {
	if len(s.words) == 0 {
		return ""
	}
	word := s.words[0]
	s.words = s.words[1:]
	return expand(word)
}

// flag takes a word from wherever it is, and reports whether it was there.
func (s *step) flag(word string) bool {
	before := len(s.words)
	s.words = slices.DeleteFunc(s.words, func(w string) bool { return w == word })
	return len(s.words) < before
}

func (s *step) option(name string) string {
	s.asked[name] = true
	return s.options[name]
}

func (s *step) list(name string) []string {
	if text := s.option(name); text != "" {
		return strings.Split(text, ",")
	}
	return nil
}

func (s *step) optionalNumber(name string) *int64 {
	if text := s.option(name); text != "" {
		return new(s.number(text))
	}
	return nil
}

func (s *step) number(text string) int64 {
	n, err := strconv.ParseInt(cmp.Or(text, "0"), 10, 64)
	if err != nil {
		s.tb.Fatal(err)
	}
	return n
}

// finish fails if anything was passed over, so that a typing slip tests nothing less.
func (s *step) finish() {
	for name := range s.options {
		if !s.asked[name] {
			s.words = append(s.words, name+":")
		}
	}
	if len(s.words) > 0 {
		s.tb.Fatalf("the step has no use for %q", s.words)
	}
}

// target takes a word of the form [collection/]entity[@version].
func (s *step) target() (collection, entity string, version int64) {
	name, at, _ := strings.Cut(s.shift(), "@")
	collection, entity, found := strings.Cut(name, "/")
	if !found {
		collection, entity = defaultCollection, name
	}
	return collection, entity, s.number(at)
}

// value reads JSON as it is written, and anything else as a string.
func value(text string) jsontext.Value {
	if v := jsontext.Value(text); text == "" || v.IsValid() {
		return v
	}
	return jsontext.Value(strconv.Quote(text))
}
