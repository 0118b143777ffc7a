package engine

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// maxUnsetFields is how many unset fields a record remembers. A field that it
// has forgotten counts as changed at Record.Forgotten, which can only make a
// stale write conflict where it need not, never the reverse.
const maxUnsetFields = 1024

// A nil *Record stands for an absent one in the methods below.

func (r *Record) version() int64 {
	if r == nil {
		return 0
	}
	return r.Version
}

// Live reports whether the record exists and is not deleted.
func (r *Record) Live() bool { return r != nil && !r.Deleted }

func (r *Record) find(name string) (int, bool) {
	if r == nil {
		return 0, false
	}
	return slices.BinarySearchFunc(r.Fields, name, func(f Field, name string) int { return strings.Compare(f.Name, name) })
}

// Field returns the named field, with no value if it is not set.
func (r *Record) Field(name string) Field {
	if i, found := r.find(name); found {
		return r.Fields[i]
	}
	if r == nil {
		return Field{Name: name}
	}
	return Field{Name: name, Version: r.Forgotten}
}

// Origin returns the write that made the given version of a field, or nil.
func (r *Record) Origin(version int64) *Origin {
	if i, found := findOrigin(r.Origins, version); found {
		return &r.Origins[i]
	}
	return nil
}

func findOrigin(origins []Origin, version int64) (int, bool) {
	return slices.BinarySearchFunc(origins, version, func(o Origin, version int64) int { return cmp.Compare(o.Version, version) })
}

// differing returns the operations that would change their field.
func (r *Record) differing(operations []Operation) []Operation {
	same := func(op Operation) bool { return bytes.Equal(r.Field(op.Field).Value, op.Value) }
	if !slices.ContainsFunc(operations, same) {
		return operations
	}
	return slices.DeleteFunc(slices.Clone(operations), same)
}

// with returns the live version that origin makes by writing the operations.
func (r *Record) with(operations []Operation, origin Origin) *Record {
	var before Record
	if r != nil {
		before = *r
	}
	next := &Record{Version: origin.Version, Forgotten: before.Forgotten}
	next.Fields = append(make([]Field, 0, len(before.Fields)+len(operations)), before.Fields...)
	for _, op := range operations {
		field := Field{Name: op.Field, Value: op.Value, Version: origin.Version}
		if i, found := r.find(op.Field); found {
			next.Fields[i] = field
		} else {
			next.Fields = append(next.Fields, field)
		}
	}
	if len(next.Fields) > len(before.Fields) {
		slices.SortFunc(next.Fields, func(a, b Field) int { return strings.Compare(a.Name, b.Name) })
	}
	next.forgetOldUnsets()
	next.keepOrigins(before.Origins, origin)
	return next
}

func (r *Record) forgetOldUnsets() {
	if len(r.Fields) <= maxUnsetFields {
		return
	}
	var versions []int64
	for _, field := range r.Fields {
		if len(field.Value) == 0 {
			versions = append(versions, field.Version)
		}
	}
	if len(versions) <= maxUnsetFields {
		return
	}
	slices.Sort(versions)
	r.Forgotten = max(r.Forgotten, versions[len(versions)-maxUnsetFields-1])
	r.Fields = slices.DeleteFunc(r.Fields, func(f Field) bool { return len(f.Value) == 0 && f.Version <= r.Forgotten })
}

// keepOrigins sets Origins to those of earlier and latest that a field still has.
func (r *Record) keepOrigins(earlier []Origin, latest Origin) {
	all := append(append(make([]Origin, 0, len(earlier)+1), earlier...), latest)
	used := make([]bool, len(all))
	for _, field := range r.Fields {
		i, _ := findOrigin(all, field.Version)
		used[i] = true
	}
	r.Origins = all[:0]
	for i, origin := range all {
		if used[i] {
			r.Origins = append(r.Origins, origin)
		}
	}
}

// measure returns how many fields are set, and their size as a JSON object.
func (r *Record) measure() (fields int, size int) {
	const punctuation = len(`"":,`)
	for _, field := range r.Fields {
		if len(field.Value) > 0 {
			fields++
			size += len(field.Name) + len(field.Value) + punctuation
		}
	}
	return fields, size + 1
}
