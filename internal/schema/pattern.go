package schema

import (
	"fmt"
	"regexp"
	"regexp/syntax"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// maxPatternStates bounds a pattern with its repetitions written out.
const maxPatternStates = 10_000

// pattern is a regular expression. Matching takes at most a moment for each of
// its states and each byte of the text.
type pattern struct {
	*regexp.Regexp
	states int
}

func compilePattern(text string) (jsonschema.Regexp, error) {
	parsed, err := syntax.Parse(text, syntax.Perl)
	if err != nil {
		return nil, err
	}
	p := &pattern{states: states(parsed)}
	if p.states > maxPatternStates {
		return nil, fmt.Errorf("the pattern has more than %d parts, counting repetitions", maxPatternStates)
	}
	p.Regexp, err = regexp.Compile(text)
	return p, err
}

func states(re *syntax.Regexp) int {
	n := 1
	if re.Op == syntax.OpLiteral {
		n = len(re.Rune)
	}
	for _, sub := range re.Sub {
		n += states(sub)
	}
	if re.Op == syntax.OpRepeat {
		n *= max(re.Min, re.Max, 1)
	}
	return min(n, maxPatternStates+1)
}

func (p *pattern) steps(text string) int {
	const overhead, statesPerStep = 8, 16
	return 2 + len(text)*(overhead+p.states)/statesPerStep
}
