package schema

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/internal/engine"
)

// Limits on one check.
const (
	MaxViolations = 16
	// MaxSteps covers a plain schema on any record. A step is about one keyword
	// on one value, or stepBytes of JSON.
	MaxSteps  = 2_000_000
	stepBytes = 16
	// maxNesting counts schemas that are applied within one another.
	maxNesting = 1000
	// maxQuotedBytes bounds a path, and the schema's own text in a message.
	maxQuotedBytes = 512
)

// value is canonical JSON, or with no raw, a record.
type value struct {
	raw    []byte
	fields []engine.Field
}

func (v value) kind() byte {
	if v.raw == nil {
		return '{'
	}
	return v.raw[0]
}

// step is one part of a path: a name, or if index is not negative, an item.
type step struct {
	name  string
	index int
}

type checker struct {
	whole      string
	steps      int
	nesting    int
	path       []step
	violations []engine.Violation
	// trials counts the subschemas around this one whose failure is no violation.
	trials int
}

// CheckRecord returns the first of a record's violations, in a fixed order. It
// adds its cost to work, unless that is nil.
func (s *Schema) CheckRecord(record *engine.Record, work *engine.Work) []engine.Violation {
	return s.check("the record", value{fields: record.Fields}, work)
}

// CheckIntent is CheckRecord for canonical JSON.
func (s *Schema) CheckIntent(intent []byte, work *engine.Work) []engine.Violation {
	return s.check("the intent", value{raw: intent}, work)
}

func (s *Schema) check(whole string, v value, work *engine.Work) []engine.Violation {
	c := checker{whole: whole}
	c.apply(s.root, v, nil)
	if work != nil {
		work.Spend(int64(min(c.steps, MaxSteps)) * stepBytes)
	}
	// A check that was cut short proves nothing, even under a not.
	if c.steps > MaxSteps && len(c.violations) == 0 {
		return []engine.Violation{{Message: whole + " takes too much work to check against its schema"}}
	}
	return c.violations
}

// spend reports whether the check may go on.
func (c *checker) spend(steps int) bool {
	c.steps += steps
	return c.steps <= MaxSteps && len(c.violations) < MaxViolations
}

// goesOn reports whether there is any use in looking further.
func (c *checker) goesOn(valid bool) bool { return c.spend(0) && (valid || c.trials == 0) }

// violate notes a fault of the value at the current path, and returns false.
func (c *checker) violate(fault string) bool {
	if c.trials > 0 || !c.spend(0) {
		return false
	}
	var pointer jsontext.Pointer
	for _, s := range c.path {
		if s.index >= 0 {
			s.name = strconv.Itoa(s.index)
		}
		longer := pointer.AppendToken(s.name[:min(len(s.name), maxQuotedBytes)])
		if len(longer) > maxQuotedBytes {
			fault = "has a part that " + fault
			break
		}
		pointer = longer
	}
	path := string(pointer)
	c.violations = append(c.violations, engine.Violation{Path: path, Message: cmp.Or(path, c.whole) + " " + fault})
	return false
}

func clip(text string) string {
	if len(text) <= maxQuotedBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxQuotedBytes], "") + "…"
}

// within applies a schema to a member or an item.
func (c *checker) within(s step, n *node, raw []byte) bool {
	c.path = append(c.path, s)
	valid := c.apply(n, value{raw: raw}, nil)
	c.path = c.path[:len(c.path)-1]
	return valid
}

// try applies a schema without noting its violations.
func (c *checker) try(n *node, v value, evaluated *marks) bool {
	c.trials++
	valid := c.apply(n, v, evaluated)
	c.trials--
	return valid
}

// apply reports whether v is valid. If so, it adds to evaluated, which may be
// nil, the members or items that the schema dealt with.
func (c *checker) apply(n *node, v value, evaluated *marks) bool {
	if c.nesting >= maxNesting {
		c.steps += MaxSteps
	}
	switch {
	case !c.spend(1):
		return false
	case n.never:
		return c.violate("is not allowed")
	case !c.hasType(n, v):
		return c.violate(n.typeFault)
	}
	var own *marks
	if evaluated != nil || n.unevaluatedItems != nil || n.unevaluatedProperties != nil {
		own = new(marks)
	}
	c.nesting++
	valid := c.choices(n, v) && c.keywords(n, v, own)
	if c.goesOn(valid) {
		valid = c.combinations(n, v, own) && valid
	}
	if valid && own != nil {
		valid = c.unevaluated(n, v, own)
	}
	c.nesting--
	if valid && evaluated != nil {
		c.spend(len(*own) / stepBytes)
		evaluated.add(*own)
	}
	return valid
}

func (c *checker) keywords(n *node, v value, evaluated *marks) bool {
	switch v.kind() {
	case '{':
		return c.object(n, v, evaluated)
	case '[':
		return c.array(n, v.raw, evaluated)
	case '"':
		return c.text(n, v.raw)
	case 't', 'f', 'n':
		return true
	}
	return c.number(n, v.raw)
}

func (c *checker) combinations(n *node, v value, evaluated *marks) bool {
	valid := true
	for i := 0; i < len(n.all) && c.goesOn(valid); i++ {
		valid = c.apply(n.all[i], v, evaluated) && valid
	}
	if len(n.any) > 0 && c.matches(n.any, v, evaluated, 1) == 0 {
		valid = c.violate("must match at least one schema of anyOf")
	}
	if len(n.one) > 0 && c.matches(n.one, v, evaluated, 2) != 1 {
		valid = c.violate("must match exactly one schema of oneOf")
	}
	if n.not != nil && c.try(n.not, v, nil) {
		valid = c.violate("must not match the schema of not")
	}
	if n.condition != nil {
		branch := n.orElse
		if c.try(n.condition, v, evaluated) {
			branch = n.then
		}
		valid = (branch == nil || c.apply(branch, v, evaluated)) && valid
	}
	return valid
}

// matches counts the schemas that v matches. It stops at enough, unless it must
// find out all that they evaluate.
func (c *checker) matches(nodes []*node, v value, evaluated *marks, enough int) (count int) {
	for i := 0; i < len(nodes) && (count < enough || evaluated != nil) && c.spend(0); i++ {
		if c.try(nodes[i], v, evaluated) {
			count++
		}
	}
	return count
}

// count holds a number of things to a span.
func (c *checker) count(limits span, count int, thing string) bool {
	relation, limit := "least", limits.min
	if limit == nil || count >= *limit {
		if relation, limit = "most", limits.max; limit == nil || count <= *limit {
			return true
		}
	}
	if c.trials > 0 {
		return false
	}
	if *limit != 1 {
		thing += "s"
	}
	return c.violate(fmt.Sprintf("must have at %s %d %s", relation, *limit, thing))
}

// scan pays for finding the parts of an object or an array.
func (c *checker) scan(raw []byte) bool {
	const containerSteps = 8
	if len(raw) <= len("[]") {
		return true
	}
	return c.spend(containerSteps + len(raw)/stepBytes + bytes.Count(raw, []byte(",")) + bytes.Count(raw, []byte("["))/2)
}

// marks says which members or items, by position, have been evaluated.
type marks []bool

func (m *marks) set(i int) {
	if m == nil {
		return
	}
	if i >= len(*m) {
		*m = slices.Grow(*m, i+1-len(*m))[:i+1]
	}
	(*m)[i] = true
}

func (m *marks) has(i int) bool { return i < len(*m) && (*m)[i] }

func (m *marks) add(other marks) {
	for i, marked := range other {
		if marked {
			m.set(i)
		}
	}
}
