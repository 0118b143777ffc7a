package schema

import "github.com/synodsync/synod/internal/jsonvalue"

// node is one schema or subschema, with the keywords of all drafts in one form.
type node struct {
	pointer string
	// never is the schema false.
	never bool

	// types is empty if any type will do. typeFault is what a wrong one is told.
	types     []string
	typeFault string
	// choices are enum and const.
	choices []choice

	bounds     []bound
	multipleOf *bound

	length  span
	pattern *pattern

	itemCount, containsCount span
	prefixItems              []*node
	items, contains          *node
	unevaluatedItems         *node
	unique                   bool

	memberCount span
	properties  map[string]*node
	patterned   []patterned
	additional  *node
	names       *node
	// watched numbers the members whose presence matters to required and dependents.
	watched               map[string]int
	required              []string
	dependents            []dependent
	unevaluatedProperties *node

	// These apply to the same value. A $ref is one of all.
	all, any, one           []*node
	not                     *node
	condition, then, orElse *node
}

// choice holds the allowed values in canonical form.
type choice struct {
	values map[string]bool
	fault  string
}

// bound is a limit on a number.
type bound struct {
	limit jsonvalue.Number
	// side is the result of a comparison that the limit forbids. If exclusive, so is 0.
	side      int
	exclusive bool
	fault     string
}

// span is a limit on a count. A nil end is open.
type span struct{ min, max *int }

type patterned struct {
	pattern *pattern
	schema  *node
}

// dependent is what must hold if a member is present.
type dependent struct {
	member   string
	required []string
	schema   *node
}

// inPlace lists the subschemas that apply to the same value as n.
func (n *node) inPlace() (nodes []*node) {
	nodes = append(append(append(nodes, n.all...), n.any...), n.one...)
	for _, d := range n.dependents {
		nodes = append(nodes, d.schema)
	}
	return append(nodes, n.not, n.condition, n.then, n.orElse)
}
