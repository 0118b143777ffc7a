package client

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/protocol"
)

// Record is a record as the app sees it: the server's, with the own writes laid over it.
type Record struct {
	Collection string `json:"collection"`
	Entity     string `json:"entity"`
	// Version is the server's version that lies beneath, or 0 if there is none yet.
	Version int64 `json:"version"`
	// Fields is a JSON object, with numbers exact. It is shared, and must not be changed.
	Fields jsontext.Value `json:"fields"`

	// after is the last own write that it shows.
	after string
}

// Decode unmarshals the fields into a struct or a map.
func (r Record) Decode(into any) error { return json.Unmarshal(r.Fields, into) }

func (r Record) key() recordKey { return recordKey{r.Collection, r.Entity} }

// Get returns a record from the local copy.
func (s *Space) Get(collection, entity string) (record Record, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	record = s.shown(recordKey{collection, entity})
	return record, record.Fields != nil
}

// List returns a collection from the local copy in entity order, or all collections for "".
func (s *Space) List(collection string) []Record {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.list(collection)
}

func (s *Space) list(collection string) []Record {
	collections := []string{collection}
	if collection == "" {
		collections = slices.AppendSeq(slices.Collect(maps.Keys(s.mirror.rows)), maps.Keys(s.outbox.chains))
		slices.Sort(collections)
	}
	var records []Record
	for _, collection := range slices.Compact(collections) {
		entities := slices.AppendSeq(slices.Collect(maps.Keys(s.mirror.rows[collection])), maps.Keys(s.outbox.chains[collection]))
		slices.Sort(entities)
		for _, entity := range slices.Compact(entities) {
			if record := s.shown(recordKey{collection, entity}); record.Fields != nil {
				records = append(records, record)
			}
		}
	}
	return records
}

// pulled returns the server's record, with nil Fields if there is none.
func (s *Space) pulled(key recordKey) Record {
	r := s.mirror.row(key)
	record := Record{Collection: key.collection, Entity: key.entity, Version: r.version()}
	if r.live() {
		record.Fields = r.Fields
	}
	return record
}

// shown returns the record that the app sees, with nil Fields if there is none.
func (s *Space) shown(key recordKey) Record {
	record, c := s.pulled(key), s.outbox.chain(key)
	if c == nil {
		return record
	}
	record.after, record.Fields = c.last(), c.layOver(s.mirror.row(key))
	return record
}

// layOver returns the fields that a chain makes of a row, or nil if it leaves no record.
func (c *chain) layOver(r *row) jsontext.Value {
	switch {
	case c.presence == protocol.KindDelete:
		return nil
	case r.live() || c.presence == protocol.KindRestore && r != nil && r.Deleted:
		return overlay(r.Fields, c.fields)
	case c.presence == protocol.KindCreate || c.presence == protocol.KindRestore && c.fields != nil:
		return overlay(nil, c.fields)
	}
	return nil
}

// overlay sets the edits in an object, which may be nil. A nil edit unsets.
func overlay(object jsontext.Value, edits map[string]jsontext.Value) jsontext.Value {
	fields := map[string]jsontext.Value{}
	// Every value was checked on its way in, so neither call can fail.
	if object != nil {
		_ = json.Unmarshal(object, &fields)
	}
	for name, value := range edits {
		if fields[name] = value; value == nil {
			delete(fields, name)
		}
	}
	encoded, _ := json.Marshal(fields, json.Deterministic(true))
	return encoded
}

// sameFields disregards member order and escapes, which the server may change.
func sameFields(a, b jsontext.Value) bool {
	if a == nil || b == nil || bytes.Equal(a, b) {
		return bytes.Equal(a, b)
	}
	a, b = a.Clone(), b.Clone()
	order := jsontext.ReorderRawObjects(true)
	return a.Format(order) == nil && b.Format(order) == nil && bytes.Equal(a, b)
}

func byName(a, b Record) int {
	return cmp.Or(strings.Compare(a.Collection, b.Collection), strings.Compare(a.Entity, b.Entity))
}
