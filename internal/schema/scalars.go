package schema

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/internal/canonical"
	"github.com/synodsync/synod/internal/jsonvalue"
)

func (c *checker) hasType(n *node, v value) bool {
	if len(n.types) == 0 {
		return true
	}
	switch v.kind() {
	case '{':
		return slices.Contains(n.types, "object")
	case '[':
		return slices.Contains(n.types, "array")
	case '"':
		return slices.Contains(n.types, "string")
	case 't', 'f':
		return slices.Contains(n.types, "boolean")
	case 'n':
		return slices.Contains(n.types, "null")
	}
	if slices.Contains(n.types, "number") {
		return true
	}
	return slices.Contains(n.types, "integer") && (!bytes.ContainsAny(v.raw, ".e") || c.parse(v.raw).Integer())
}

func (c *checker) parse(number []byte) jsonvalue.Number {
	c.spend(1 + len(number)/stepBytes)
	return jsonvalue.ParseNumber(string(number))
}

// choices needs only to compare bytes, since both sides are canonical.
func (c *checker) choices(n *node, v value) bool {
	for _, choice := range n.choices {
		raw := c.bytesOf(v)
		if !c.spend(len(raw)/(4*stepBytes)) || !choice.values[string(raw)] {
			return c.violate(choice.fault)
		}
	}
	return true
}

func (c *checker) bytesOf(v value) []byte {
	if v.raw != nil {
		return v.raw
	}
	raw := []byte("{")
	for name, member := range v.members {
		raw, _ = jsontext.AppendQuote(raw, name)
		raw = append(append(append(raw, ':'), member...), ',')
	}
	c.spend(len(raw))
	// Fields are sorted by their bytes, and canonical JSON as UTF-16.
	raw, _ = canonical.Value(append(bytes.TrimSuffix(raw, []byte(",")), '}'))
	return raw
}

func (c *checker) number(n *node, raw []byte) bool {
	if len(n.bounds) == 0 && n.multipleOf == nil {
		return true
	}
	number, valid := c.parse(raw), true
	for _, b := range n.bounds {
		if side := number.Compare(b.limit); side == b.side || side == 0 && b.exclusive {
			valid = c.violate(b.fault)
		}
	}
	if unit := n.multipleOf; unit != nil && c.spend(8+len(raw)/4+2*len(unit.limit.Digits)) && !number.MultipleOf(unit.limit) {
		valid = c.violate(unit.fault)
	}
	return valid
}

func (c *checker) text(n *node, raw []byte) bool {
	if n.length == (span{}) && n.pattern == nil || !c.spend(1+len(raw)/stepBytes) {
		return true
	}
	text := jsonvalue.Text(raw)
	valid := c.count(n.length, utf8.RuneCountInString(text), "character")
	if n.pattern != nil && !c.match(n.pattern, text) {
		valid = c.violate("must match the pattern " + clip(n.pattern.String()))
	}
	return valid
}

func (c *checker) match(p *pattern, text string) bool {
	return c.spend(p.steps(text)) && p.MatchString(text)
}
