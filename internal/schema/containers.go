package schema

import (
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/internal/jsonvalue"
)

// members yields the members of an object or the set fields of a record.
func (v value) members(yield func(string, []byte) bool) {
	if v.raw != nil {
		jsonvalue.Members(v.raw)(yield)
		return
	}
	for _, field := range v.fields {
		if len(field.Value) > 0 && !yield(field.Name, field.Value) {
			return
		}
	}
}

func member(name string) step { return step{name: name, index: -1} }

func (n *node) readsMembers() bool {
	return len(n.properties)+len(n.patterned)+len(n.watched) > 0 || n.additional != nil || n.names != nil || n.memberCount != span{}
}

func (c *checker) object(n *node, v value, evaluated *marks) bool {
	if !n.readsMembers() || !c.scan(v.raw) || !c.spend(len(n.watched)+len(v.fields)) {
		return true
	}
	present := make([]bool, len(n.watched))
	count, valid := 0, true
	for name, raw := range v.members {
		if i, watched := n.watched[name]; watched {
			present[i] = true
		}
		covered, fits := c.member(n, name, raw)
		if covered {
			evaluated.set(count)
		}
		if count, valid = count+1, valid && fits; !c.spend(2) || !c.goesOn(valid) {
			return false
		}
	}
	valid = c.count(n.memberCount, count, "member") && valid
	valid = c.require(n, n.required, present, "is required") && valid
	for _, d := range n.dependents {
		if c.spend(1) && present[n.watched[d.member]] {
			valid = c.require(n, d.required, present, "is required with "+clip(d.member)) && valid
			valid = (d.schema == nil || c.apply(d.schema, v, evaluated)) && valid
		}
	}
	return valid
}

// member also reports whether any schema is about this member's value.
func (c *checker) member(n *node, name string, raw []byte) (covered, valid bool) {
	valid = true
	if n.names != nil {
		quoted, _ := jsontext.AppendQuote(nil, name)
		if c.spend(2+len(quoted)/stepBytes) && !c.try(n.names, value{raw: quoted}, nil) {
			valid = c.violateAt(member(name), "has a name that is not allowed")
		}
	}
	if schema := n.properties[name]; schema != nil {
		covered, valid = true, c.within(member(name), schema, raw) && valid
	}
	for _, p := range n.patterned {
		if c.match(p.pattern, name) {
			covered, valid = true, c.within(member(name), p.schema, raw) && valid
		}
	}
	if !covered && n.additional != nil {
		covered, valid = true, c.within(member(name), n.additional, raw) && valid
	}
	return covered, valid
}

func (c *checker) require(n *node, names []string, present []bool, fault string) bool {
	valid := true
	for _, name := range names {
		if c.spend(1) && !present[n.watched[name]] {
			valid = c.violateAt(member(name), fault)
		}
	}
	return valid
}

func (c *checker) violateAt(s step, fault string) bool {
	c.path = append(c.path, s)
	c.violate(fault)
	c.path = c.path[:len(c.path)-1]
	return false
}

func (n *node) readsItems() bool {
	return len(n.prefixItems) > 0 || n.items != nil || n.contains != nil || n.unique || n.itemCount != span{}
}

func (c *checker) array(n *node, raw []byte, evaluated *marks) bool {
	if !n.readsItems() || !c.scan(raw) {
		return true
	}
	count, contained, valid := 0, 0, true
	for i, item := range jsonvalue.Items(raw) {
		count++
		schema := n.items
		if i < len(n.prefixItems) {
			schema = n.prefixItems[i]
		}
		if schema != nil {
			evaluated.set(i)
			valid = c.within(step{index: i}, schema, item) && valid
		}
		if n.contains != nil && c.try(n.contains, value{raw: item}, nil) {
			evaluated.set(i)
			contained++
		}
		if !c.goesOn(valid) {
			return false
		}
	}
	valid = c.count(n.itemCount, count, "item") && valid
	valid = c.count(n.containsCount, contained, "matching item") && valid
	return (!n.unique || c.distinct(raw)) && valid
}

// distinct needs only to compare bytes, since items are canonical.
func (c *checker) distinct(raw []byte) bool {
	const itemSteps = 4
	if !c.scan(raw) {
		return false
	}
	seen := map[string]int{}
	for i, item := range jsonvalue.Items(raw) {
		if first, repeated := seen[string(item)]; repeated {
			return c.violateAt(step{index: i}, fmt.Sprintf("repeats item %d", first))
		}
		if seen[string(item)] = i; !c.spend(itemSteps) {
			return false
		}
	}
	return true
}

func (c *checker) unevaluated(n *node, v value, evaluated *marks) bool {
	position, valid := 0, true
	visit := func(s step, schema *node, raw []byte) bool {
		if !evaluated.has(position) {
			evaluated.set(position)
			valid = c.within(s, schema, raw) && valid
		}
		position++
		return c.spend(1) && c.goesOn(valid)
	}
	switch {
	case v.kind() == '{' && n.unevaluatedProperties != nil && c.scan(v.raw):
		v.members(func(name string, raw []byte) bool { return visit(member(name), n.unevaluatedProperties, raw) })
	case v.kind() == '[' && n.unevaluatedItems != nil && c.scan(v.raw):
		jsonvalue.Items(v.raw)(func(i int, raw []byte) bool { return visit(step{index: i}, n.unevaluatedItems, raw) })
	}
	return valid
}
