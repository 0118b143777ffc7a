package app

import (
	"cmp"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/schema"
	"github.com/synodsync/synod/internal/script"
	"github.com/synodsync/synod/internal/strictyaml"
	"github.com/synodsync/synod/protocol"
)

// otherCollections stands for all that the app does not name.
const otherCollections = "*"

// collection implements [engine.Collection]. Its zero value has the defaults.
type collection struct {
	conflicts   policy
	fields      map[string]policy
	schema      *schema.Schema
	read, write *script.Rule
}

func (c *compiler) collections(entries strictyaml.Map[collectionKeys]) {
	checkEntries(c, "collection", entries, maxEntries)
	c.app.collections = map[string]*collection{}
	for _, entry := range entries {
		c.app.collections[entry.Key] = c.collection("collections."+entry.Key, entry.Value)
	}
	c.app.others = c.app.collections[otherCollections]
	if c.fault == nil {
		c.app.scope = c.app.readScope()
	}
}

func (c *compiler) collection(key string, keys collectionKeys) *collection {
	checkEntries(c, "field", keys.Fields, protocol.MaxRecordFields)
	compiled := &collection{
		conflicts: keys.Conflicts,
		fields:    map[string]policy{},
		schema:    c.schema(key+".schema", keys.Schema),
		read:      c.restriction(key+".read", keys.Read, script.Record, script.Entity, script.Auth, script.Space),
		write:     c.restriction(key+".write", keys.Write, script.Old, script.New, script.Kind, script.Entity, script.Auth, script.Space),
	}
	for _, field := range keys.Fields {
		compiled.fields[field.Key] = field.Value.Conflicts
	}
	return compiled
}

// restriction is a rule for which True means the same as leaving it out.
func (c *compiler) restriction(key string, e expression, variables ...script.Variable) *script.Rule {
	if rule := c.rule(key, e, variables...); rule != nil && !rule.Always() {
		return rule
	}
	return nil
}

func (c *collection) Policy(field string) protocol.Policy {
	return protocol.Policy(cmp.Or(c.fields[field], c.conflicts, policy(protocol.PolicyPreserve)))
}

func (c *collection) Guarded() bool { return c.read != nil }

func (c *collection) Readable(subject engine.Subject, record *engine.Record) bool {
	return c.read == nil || c.read.Holds(&script.Input{Subject: subject, Record: record})
}

func (c *collection) Writable(subject engine.Subject, kind protocol.Kind, before, after *engine.Record) bool {
	return c.write == nil || c.write.Holds(&script.Input{Subject: subject, Kind: kind, Old: before, New: after})
}

func (c *collection) Validate(record *engine.Record, work *engine.Work) []engine.Violation {
	if c.schema == nil {
		return nil
	}
	return c.schema.CheckRecord(record, work)
}
