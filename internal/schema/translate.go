package schema

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/synodsync/synod/internal/canonical"
	"github.com/synodsync/synod/internal/jsonvalue"
)

// translator turns the library's schemas into nodes. It keeps the first fault.
type translator struct {
	nodes map[*jsonschema.Schema]*node
	order []*node
	fault *Fault
}

func (t *translator) fail(n *node, message string) {
	if t.fault == nil {
		t.fault = &Fault{Pointer: n.pointer, Message: message}
	}
}

func (t *translator) node(s *jsonschema.Schema) *node {
	if n, known := t.nodes[s]; known || s == nil {
		return n
	}
	n := &node{pointer: pointerOf(s), never: s.Bool != nil && !*s.Bool}
	t.nodes[s], t.order = n, append(t.order, n)
	if s.DynamicRef != nil || s.RecursiveRef != nil {
		t.fail(n, "$dynamicRef and $recursiveRef are not supported; use $ref")
	}
	if s.Ref != nil {
		// Early drafts ignore whatever stands beside a $ref.
		if n.all = []*node{t.node(s.Ref)}; s.DraftVersion < 2019 {
			return n
		}
	}
	t.scalars(n, s)
	t.array(n, s)
	t.object(n, s)
	n.all, n.any, n.one = append(n.all, t.list(s.AllOf)...), t.list(s.AnyOf), t.list(s.OneOf)
	n.not, n.condition, n.then, n.orElse = t.node(s.Not), t.node(s.If), t.node(s.Then), t.node(s.Else)
	return n
}

func (t *translator) list(schemas []*jsonschema.Schema) (nodes []*node) {
	for _, s := range schemas {
		nodes = append(nodes, t.node(s))
	}
	return nodes
}

// either takes what the library gives for a keyword that may be a boolean.
func (t *translator) either(keyword any) *node {
	if allowed, ok := keyword.(bool); ok {
		return &node{never: !allowed}
	}
	s, _ := keyword.(*jsonschema.Schema)
	return t.node(s)
}

func (t *translator) scalars(n *node, s *jsonschema.Schema) {
	if s.Types != nil {
		n.types = slices.Sorted(slices.Values(s.Types.ToStrings()))
		n.typeFault = "must be of type " + strings.Join(n.types, " or ")
	}
	if s.Const != nil {
		n.choices = append(n.choices, t.choice(n, "must be ", []any{*s.Const}))
	}
	if s.Enum != nil {
		n.choices = append(n.choices, t.choice(n, "must be one of ", s.Enum.Values))
	}
	for _, b := range []*bound{
		newBound(s.Minimum, "at least", -1, false), newBound(s.ExclusiveMinimum, "more than", -1, true),
		newBound(s.Maximum, "at most", 1, false), newBound(s.ExclusiveMaximum, "less than", 1, true),
	} {
		if b != nil {
			n.bounds = append(n.bounds, *b)
		}
	}
	n.multipleOf = newBound(s.MultipleOf, "a multiple of", 0, false)
	n.length = span{s.MinLength, s.MaxLength}
	n.pattern, _ = s.Pattern.(*pattern)
}

func (t *translator) choice(n *node, lead string, values []any) choice {
	c := choice{values: map[string]bool{}}
	var listed []string
	for _, value := range values {
		// The library holds numbers as encoding/json's Number, which only that package writes.
		text, err := json.Marshal(value)
		if err == nil {
			text, err = canonical.Value(text)
		}
		if err != nil {
			t.fail(n, "a value "+err.Error())
		}
		c.values[string(text)], listed = true, append(listed, string(text))
	}
	c.fault = lead + clip(strings.Join(listed, ", "))
	return c
}

func newBound(limit *big.Rat, relation string, side int, exclusive bool) *bound {
	if limit == nil {
		return nil
	}
	decimals, _ := limit.FloatPrec()
	text := limit.FloatString(decimals)
	exact := jsonvalue.ParseNumber(text)
	if short, err := canonical.Value([]byte(exact.String())); err == nil {
		text = string(short)
	}
	return &bound{limit: exact, side: side, exclusive: exclusive, fault: fmt.Sprintf("must be %s %s", relation, clip(text))}
}

func (t *translator) array(n *node, s *jsonschema.Schema) {
	n.itemCount, n.unique = span{s.MinItems, s.MaxItems}, s.UniqueItems
	n.prefixItems, n.items = t.list(s.PrefixItems), t.node(s.Items2020)
	switch items := s.Items.(type) {
	case *jsonschema.Schema:
		n.items = t.node(items)
	case []*jsonschema.Schema:
		n.prefixItems, n.items = t.list(items), t.either(s.AdditionalItems)
	}
	if n.contains = t.node(s.Contains); n.contains != nil {
		if n.containsCount = (span{s.MinContains, s.MaxContains}); s.MinContains == nil {
			n.containsCount.min = new(1)
		}
	}
	n.unevaluatedItems = t.node(s.UnevaluatedItems)
}

func (t *translator) object(n *node, s *jsonschema.Schema) {
	n.memberCount, n.required = span{s.MinProperties, s.MaxProperties}, s.Required
	n.properties = map[string]*node{}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		n.properties[name] = t.node(s.Properties[name])
	}
	byText := func(a, b jsonschema.Regexp) int { return strings.Compare(a.String(), b.String()) }
	for _, p := range slices.SortedFunc(maps.Keys(s.PatternProperties), byText) {
		n.patterned = append(n.patterned, patterned{pattern: p.(*pattern), schema: t.node(s.PatternProperties[p])})
	}
	n.additional, n.names = t.either(s.AdditionalProperties), t.node(s.PropertyNames)
	n.unevaluatedProperties = t.node(s.UnevaluatedProperties)

	for _, name := range slices.Sorted(maps.Keys(s.Dependencies)) {
		required, _ := s.Dependencies[name].([]string)
		n.dependents = append(n.dependents, dependent{member: name, required: required, schema: t.either(s.Dependencies[name])})
	}
	for _, name := range slices.Sorted(maps.Keys(s.DependentRequired)) {
		n.dependents = append(n.dependents, dependent{member: name, required: s.DependentRequired[name]})
	}
	for _, name := range slices.Sorted(maps.Keys(s.DependentSchemas)) {
		n.dependents = append(n.dependents, dependent{member: name, schema: t.node(s.DependentSchemas[name])})
	}
	n.watched = map[string]int{}
	n.watch(n.required...)
	for _, d := range n.dependents {
		n.watch(d.member)
		n.watch(d.required...)
	}
}

func (n *node) watch(names ...string) {
	for _, name := range names {
		if _, known := n.watched[name]; !known {
			n.watched[name] = len(n.watched)
		}
	}
}

// checkLoops refuses a schema that reaches itself without going into the value.
func (t *translator) checkLoops() {
	finished := map[*node]bool{}
	var visit func(*node)
	visit = func(n *node) {
		if done, seen := finished[n]; seen || n == nil {
			if seen && !done {
				t.fail(n, "the schema refers to itself in a loop")
			}
			return
		}
		finished[n] = false
		for _, next := range n.inPlace() {
			visit(next)
		}
		finished[n] = true
	}
	for _, n := range t.order {
		visit(n)
	}
}
