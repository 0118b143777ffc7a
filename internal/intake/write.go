package intake

import (
	"slices"
	"strings"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/protocol"
)

// Put reads all the fields of a record, as operations sorted by field.
func Put(body []byte) (operations []engine.Operation, problem *protocol.Problem) {
	problem = read(body, func(r *reader) { operations = r.sets(nil) })
	sortByField(operations)
	return operations, problem
}

// Patch reads a [protocol.Patch], as operations sorted by field.
func Patch(body []byte) (operations []engine.Operation, problem *protocol.Problem) {
	problem = read(body, func(r *reader) {
		for name := range r.members() {
			switch string(name) {
			case "set":
				operations = r.sets(operations)
			case "unset":
				for range r.items() {
					operations = append(operations, engine.Operation{Field: r.name("field", r.text())})
					r.count(len(operations), "fields")
				}
			default:
				r.fail(protocol.CodeInvalidRequest, `is not a known member; a patch has "set" and "unset"`)
			}
		}
	})
	sortByField(operations)
	for i := 1; i < len(operations) && problem == nil; i++ {
		if operations[i].Field == operations[i-1].Field {
			problem = protocol.Errorf(protocol.CodeInvalidRequest, "the patch names field %q twice", operations[i].Field)
		}
	}
	return operations, problem
}

// Prune reads the commit up to which to prune.
func Prune(body []byte) (through int64, problem *protocol.Problem) {
	problem = read(body, func(r *reader) {
		for name := range r.members() {
			if string(name) != "through" {
				r.unknown()
			}
			through = r.integer()
		}
		if through < 1 {
			r.fail(protocol.CodeInvalidRequest, `must have "through", a commit number of at least 1`)
		}
	})
	return through, problem
}

func (r *reader) sets(operations []engine.Operation) []engine.Operation {
	for name := range r.members() {
		operations = append(operations, engine.Operation{Field: r.name("field", string(name)), Value: r.value()})
		r.count(len(operations), "fields")
	}
	return operations
}

func (r *reader) name(what, name string) string {
	if err := protocol.CheckID(name); err != nil {
		r.fail(protocol.CodeInvalidRequest, "names a %s that %v", what, err)
	}
	return name
}

func sortByField(operations []engine.Operation) {
	slices.SortFunc(operations, func(a, b engine.Operation) int { return strings.Compare(a.Field, b.Field) })
}
