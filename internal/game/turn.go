package game

import (
	"fmt"

	"github.com/synodsync/synod/internal/engine"
)

// turn is one rule at work. It decodes a capability when the rule first asks
// for it, and encodes it, once, only if the rule has changed it.
type turn struct {
	*Play
	open []opened
	// fault is the first capability that could not be opened. The rule carries on
	// with an empty row, and finish discards whatever comes of it.
	fault error
}

type opened struct {
	row     row
	changed bool
}

type rowPointer[R any] interface {
	*R
	row
}

func (p *Play) turn() *turn {
	const usualCapabilities = 4
	return &turn{Play: p, open: make([]opened, 0, usualCapabilities)}
}

// view returns a row to read, which need not be in the command's policy.
func view[R any, P rowPointer[R]](t *turn) P {
	return t.open[find[R, P](t)].row.(P)
}

// edit returns the same row as view, to change.
func edit[R any, P rowPointer[R]](t *turn) P {
	i := find[R, P](t)
	o := &t.open[i]
	if !o.changed && !t.tx.InPolicy(o.row.capability()) {
		t.fail(fmt.Errorf("capability %q is not in the command's policy", o.row.capability()))
	}
	o.changed = true
	return o.row.(P)
}

func find[R any, P rowPointer[R]](t *turn) int {
	for i, o := range t.open {
		if _, found := o.row.(P); found {
			return i
		}
	}
	r := P(new(R))
	document := t.tx.Load(r.capability())
	t.chargeFor(document)
	if !decode(document, r) {
		t.fail(foreign(r.capability()))
		r = new(R)
	}
	t.open = append(t.open, opened{row: r})
	return len(t.open) - 1
}

func (t *turn) fail(err error) {
	if t.fault == nil {
		t.fault = err
	}
}

// finish saves what the rule changed, unless it ended with an error.
func (t *turn) finish(ruleErr error) error {
	t.fail(ruleErr)
	for _, o := range t.open {
		if o.changed && t.fault == nil {
			t.fault = t.save(o.row.capability(), encode(o.row))
		}
	}
	return t.fault
}

func (t *turn) save(capability string, document engine.Document) error {
	t.chargeFor(document)
	return t.tx.Save(capability, document)
}

// chargeFor counts the row as a second snapshot. Replicas must agree on the
// budget, and the row's own size is up to an encoder.
func (t *turn) chargeFor(document engine.Document) { t.charge(2 * len(document.Snapshot)) }
