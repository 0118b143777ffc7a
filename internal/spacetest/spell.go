package spacetest

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/synodsync/synod/protocol"
)

// Lists and values past these sizes are shown by their size alone.
const (
	maxItemsShown = 12
	maxBytesShown = 200
)

func each[T any](items []T, spell func(T) string) (texts []string) {
	for _, item := range items {
		texts = append(texts, spell(item))
	}
	return texts
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func join(words ...string) string {
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}

func braces(items []string) string {
	if len(items) > maxItemsShown {
		return fmt.Sprintf("{×%d}", len(items))
	}
	return "{" + strings.Join(items, " ") + "}"
}

// members shows a map that is there but empty, which the protocol forbids.
func members[T any](name string, m map[string]T) string {
	return when(m != nil, name+braces(each(slices.Sorted(maps.Keys(m)), func(key string) string { return fmt.Sprint(key, ":", m[key]) })))
}

var barePattern = regexp.MustCompile(`^"[A-Za-z]+"$`)

// brief reverses value.
func brief(v jsontext.Value) string {
	switch {
	case len(v) > maxBytesShown:
		return fmt.Sprintf("(%d bytes)", len(v))
	case barePattern.Match(v) && !v[1:len(v)-1].IsValid():
		return string(v[1 : len(v)-1])
	}
	return string(v)
}

// alias names an id of the server's making by its kind and its turn, as in g1.
func (c *Client) alias(kind, id string) string {
	if uuid.Validate(id) != nil && !strings.HasPrefix(id, "txn-") {
		return id
	}
	if c.aliases[id] == "" {
		c.counts[kind]++
		c.aliases[id] = fmt.Sprint(kind, c.counts[kind])
	}
	return c.aliases[id]
}

func (c *Client) unalias(name string) string {
	for id, alias := range c.aliases {
		if alias == name {
			return id
		}
	}
	return name
}

func (c *Client) result(raw []byte) string {
	r, present := Decode[protocol.Result](c.Shard, raw), Decode[map[string]jsontext.Value](c.Shard, raw)
	number := func(member, label string) string { return when(present[member] != nil, label+string(present[member])) }
	conflicts := each(r.Conflicts, func(conflict protocol.Conflict) string {
		return fmt.Sprint(when(conflict.Group != "", c.alias("g", conflict.Group)+":"), assignment(conflict.Field, conflict.Current), "@", conflict.CurrentVersion)
	})
	return join(string(r.Status), string(r.Reason), when(r.Replayed, "replayed"),
		number("commit", "c"), number("acknowledged", "ack"), number("version", "v"),
		members("accepted", r.Accepted), members("decisions", r.Decisions),
		when(r.Conflicts != nil, "conflicts"+braces(conflicts)), explanation(r.Precondition, r.Violations))
}

func explanation(precondition *protocol.Precondition, violations []protocol.Violation) string {
	if precondition != nil {
		return fmt.Sprintf("expected:%d actual:%d", precondition.Expected, precondition.Actual)
	}
	return when(violations != nil, "violations"+braces(each(violations, func(v protocol.Violation) string { return fmt.Sprintf("%q", v.Path) })))
}

func assignment(field string, v jsontext.Value) string {
	if len(v) == 0 {
		return "-" + field
	}
	return field + "=" + brief(v)
}

func spellOperation(op protocol.Operation) string {
	return assignment(op.Field, op.Value) + when(len(op.From) > 0, "<"+brief(op.From))
}

func target(collection, entity string, version int64) string {
	return when(collection != defaultCollection, collection+"/") + entity + when(version != 0, fmt.Sprint("@", version))
}

func (c *Client) provenance(p protocol.Provenance) string {
	kind := "w"
	if strings.HasPrefix(p.MutationID, "txn-") {
		kind = "t"
	}
	// The replica goes without saying when the id starts with it.
	return c.alias(kind, p.MutationID) + when(!strings.HasPrefix(p.MutationID, p.Replica), "/"+p.Replica) +
		"(" + p.Actor + when(p.Integration != "", ","+p.Integration) + ")"
}

func (c *Client) record(r protocol.Record) string {
	for name := range r.Fields {
		c.expect("having a version for field "+name, r.FieldVersions[name] > 0, true)
	}
	return target(r.Collection, r.Entity, r.Version) + braces(each(slices.Sorted(maps.Keys(r.FieldVersions)), func(name string) string {
		text := fmt.Sprint(assignment(name, r.Fields[name]), "@", r.FieldVersions[name])
		if origin, found := r.Origins[name]; found {
			text += ":" + c.provenance(origin)
		}
		return text
	}))
}

func (c *Client) group(g protocol.Group) string {
	candidates := each(g.Candidates, func(candidate protocol.Candidate) string {
		c.candidates[[2]string{g.ID, candidate.MutationID}] = candidate.ID
		c.expect("unset", candidate.Unset, len(candidate.Value) == 0)
		return fmt.Sprint(when(candidate.Resolved, "✓"), c.provenance(candidate.Provenance), "@", candidate.BaseVersion, ":", assignment(g.Field, candidate.Value),
			when(candidate.Held != nil, "+held"+braces(each(candidate.Held, spellOperation))))
	})
	return join(fmt.Sprint(c.alias("g", g.ID), "@", g.Revision), target(g.Collection, g.Entity, 0), when(!g.Open, "closed"), braces(candidates))
}

func (c *Client) submitted(m protocol.Mutation) string {
	text := join(when(m.Sequence != 0, fmt.Sprint(m.Replica, m.Sequence)), string(m.Kind), target(m.Collection, m.Entity, m.BaseVersion),
		join(each(m.Operations, spellOperation)...), when(m.DependsOn != "", "after:"+m.DependsOn), when(m.Atomic != nil && !*m.Atomic, "atomic:false"))
	if m.ExpectedVersion != nil {
		text += fmt.Sprint(" expect:", *m.ExpectedVersion)
	}
	if r := m.Resolution; r != nil {
		text += fmt.Sprintf(" group:%s@%d close:×%d", c.alias("g", r.Group), r.Revision, len(r.Candidates))
	}
	return text
}

func (c *Client) change(change protocol.Change) string {
	switch kind := string(change.Kind); change.Kind {
	case protocol.ChangeRecord:
		return c.record(*change.Record)
	case protocol.ChangeConflict:
		return join(kind, c.group(*change.Group))
	case protocol.ChangeMutation:
		return join(kind, string(Decode[protocol.Result](c.Shard, change.Result).Status))
	case protocol.ChangeCommand:
		return join(kind, change.Name, brief(change.Intent), brief(change.Result))
	case protocol.ChangeProjection:
		return fmt.Sprint(kind, " ", change.Capability, "@", change.StateRevision)
	default:
		return join(kind, target(change.Collection, change.Entity, change.Version))
	}
}

func (c *Client) projection(p protocol.Projection) string {
	c.expect("the projection's schema", p.Schema, protocol.Schema)
	return join(fmt.Sprint(p.Capability, "@", p.StateRevision), brief(p.Snapshot))
}
