package engine

import (
	"crypto/sha256"
	"encoding/binary"
)

// digest spells out a request so that no two differ only in where their parts
// end. Fingerprints are stored, so what goes into one must never change.
type digest []byte

func (d digest) number(n int64) digest { return binary.AppendVarint(d, n) }
func (d digest) text(s string) digest  { return append(d.number(int64(len(s))), s...) }
func (d digest) value(v []byte) digest { return append(d.number(int64(len(v))), v...) }

func (d digest) flag(set bool) digest {
	if set {
		return append(d, 1)
	}
	return append(d, 0)
}

func (d digest) optional(n *int64) digest {
	if n == nil {
		return d.flag(false)
	}
	return d.flag(true).number(*n)
}

func (d digest) operations(operations []Operation) digest {
	d = d.number(int64(len(operations)))
	for _, op := range operations {
		d = d.text(op.Field).value(op.Value).value(op.From)
	}
	return d
}

func (d digest) sum() Fingerprint {
	sum := sha256.Sum256(d)
	return Fingerprint(sum[:])
}

func (m *Mutation) fingerprint() Fingerprint {
	d := make(digest, 0, 1024).text("mutation").
		text(m.ID).text(m.Replica).number(m.Sequence).
		text(m.Collection).text(m.Entity).text(string(m.Kind)).
		number(m.BaseVersion).operations(m.Operations).
		text(m.DependsOn).optional(m.ExpectedVersion).flag(m.Atomic)
	if resolution := m.Resolution; resolution != nil {
		d = d.text(resolution.Group).number(resolution.Revision)
		for _, id := range resolution.Candidates {
			d = d.text(id)
		}
	}
	return d.sum()
}

// SetKey makes the write safe for this caller to repeat under key. Its
// operations must be sorted by field.
func (w *Write) SetKey(key string, caller *Caller) {
	w.Key = key
	w.Fingerprint = make(digest, 0, 1024).text("write").
		text(caller.Actor).text(caller.Integration).
		number(int64(w.Method)).text(w.Collection).text(w.Entity).operations(w.Operations).
		optional(w.IfVersion).flag(w.IfLive).flag(w.IfAbsent).sum()
}

// SetKey makes the call safe for this caller to repeat under key.
func (c *Call) SetKey(key string, caller *Caller) {
	c.Key = key
	c.Fingerprint = make(digest, 0, 1024).text("call").
		text(caller.Actor).text(caller.Integration).text(c.Command).value(c.Intent).sum()
}
