package engine

// Sizes decide budgets and retention, which replicas must agree on. So they are
// worked out here, and not by an encoder that a library upgrade could change.

// rowBytes and itemBytes stand for the keys, numbers and framing of a row and
// of an entry in one of its lists.
const (
	rowBytes  = 64
	itemBytes = 8
)

// lookupBytes is what finding a row costs, whatever its size, and scanBytes what
// starting to list rows does.
const (
	lookupBytes = 1 << 10
	scanBytes   = 16 * lookupBytes
)

func (a *Author) bytes() int64 {
	return itemBytes + int64(len(a.MutationID)+len(a.Replica)+len(a.Actor)+len(a.Integration))
}

func fieldsBytes(fields []Field) (n int64) {
	for _, field := range fields {
		n += itemBytes + int64(len(field.Name)+len(field.Value))
	}
	return n
}

func operationsBytes(operations []Operation) (n int64) {
	for _, op := range operations {
		n += itemBytes + int64(len(op.Field)+len(op.Value)+len(op.From))
	}
	return n
}

func (r *Record) bytes() int64 {
	if r == nil {
		return rowBytes
	}
	n := rowBytes + fieldsBytes(r.Fields)
	for i := range r.Origins {
		n += r.Origins[i].Author.bytes()
	}
	return n
}

func (c *Candidate) bytes() int64 {
	return rowBytes + c.Origin.Author.bytes() + int64(len(c.Value)) + operationsBytes(c.Held)
}

func (r *Result) bytes() int64 {
	n := len(r.Message)
	for _, accepted := range r.Accepted {
		n += itemBytes + len(accepted.Field)
	}
	for _, decision := range r.Decisions {
		n += itemBytes + len(decision.Field)
	}
	for _, conflict := range r.Conflicts {
		n += itemBytes + len(conflict.Field) + len(conflict.Group) + len(conflict.Current)
	}
	for _, violation := range r.Violations {
		n += itemBytes + len(violation.Path) + len(violation.Message)
	}
	return int64(n)
}

func (m *Mutation) bytes() int64 {
	n := len(m.Collection) + len(m.Entity) + len(m.DependsOn)
	if m.Resolution != nil {
		for _, id := range m.Resolution.Candidates {
			n += itemBytes + len(id)
		}
	}
	return int64(n) + operationsBytes(m.Operations)
}

// Bytes is what the commit and its receipt count for in a space's history.
func (c *Commit) Bytes() int64 {
	author := c.Author()
	n := 2*rowBytes + author.bytes() + c.Mutation.bytes() + c.Result.bytes()
	if audit := c.Audit; audit != nil {
		n += int64(len(audit.Command) + len(audit.Intent) + len(audit.Output) + rowBytes*len(audit.Revised))
	}
	for i := range c.Changes {
		change := &c.Changes[i]
		n += change.Record.bytes() + fieldsBytes(change.Replaced)
		for _, group := range change.Groups {
			for j := range group.Candidates {
				n += group.Candidates[j].bytes()
			}
		}
	}
	return n
}
