package script

import (
	"errors"

	"go.starlark.net/starlark"

	"github.com/synodsync/synod/internal/engine"
)

const (
	// entrySteps is the price of a dict, and of each of its entries.
	entrySteps = 6
	// indexedFrom is the length from which a map is quicker than a search.
	indexedFrom = 9
)

// dict is the only dict that Starlark code sees. The library's own hashes
// numbers and short strings without a seed, so chosen keys make it quadratic.
// This one also leaves values as JSON until they are asked for.
type dict struct {
	head, tail *entry
	length     int
	index      map[identity]*entry

	// record, if set, has the content, which is not yet listed in entries.
	record *engine.Record
	// canonical says that raw values are equal only if their bytes are.
	canonical bool
	// owner pays for decoding raw values.
	owner *machine

	frozen    bool
	iterators int
}

type entry struct {
	id identity
	// original is the key, unless that is a string.
	original starlark.Value
	// value is nil until raw is decoded. raw is nil if value could differ from it.
	value      starlark.Value
	raw        []byte
	prev, next *entry
}

func (e *entry) key() starlark.Value {
	if e.id.encoded {
		return e.original
	}
	return starlark.String(e.id.text)
}

func (m *machine) newDict() (*dict, error) { return &dict{owner: m}, m.spend(entrySteps) }

// recordDict returns a record's fields, having read none of them.
func (m *machine) recordDict(record *engine.Record, frozen bool) starlark.Value {
	if record == nil {
		return starlark.None
	}
	return &dict{record: record, canonical: true, owner: m, frozen: frozen}
}

// list makes an entry for each field of the record. A record has few enough that
// running out of steps here can wait for the next instruction.
func (d *dict) list() {
	if d.record == nil {
		return
	}
	fields, entries := d.record.Fields, make([]entry, len(d.record.Fields))
	_ = d.owner.spend(entrySteps * len(fields))
	d.record = nil
	for i, field := range fields {
		if len(field.Value) > 0 {
			entries[i] = entry{id: identity{text: field.Name}, raw: field.Value}
			d.link(&entries[i])
		}
	}
}

func (d *dict) first() *entry {
	d.list()
	return d.head
}

func (d *dict) find(id identity) *entry {
	if d.list(); d.index != nil {
		return d.index[id]
	}
	e := d.head
	for e != nil && e.id != id {
		e = e.next
	}
	return e
}

func (d *dict) has(id identity) bool {
	if d.record != nil {
		return !id.encoded && len(d.record.Field(id.text).Value) > 0
	}
	return d.find(id) != nil
}

// lookup returns nil if there is no such key.
func (d *dict) lookup(id identity) (starlark.Value, error) {
	if d.record != nil && !id.encoded {
		// A short scalar is cheaper to decode again than to remember.
		const shortBytes = 512
		switch raw := d.record.Field(id.text).Value; {
		case len(raw) == 0:
			return nil, nil
		case len(raw) <= shortBytes && !isContainer(raw):
			return d.owner.decode(raw, d.frozen)
		}
	}
	if e := d.find(id); e != nil {
		return d.value(e)
	}
	return nil, nil
}

func (d *dict) value(e *entry) (starlark.Value, error) {
	if e.value != nil {
		return e.value, nil
	}
	value, err := d.owner.decode(e.raw, d.frozen)
	if err != nil {
		return nil, err
	}
	if e.value = value; !d.frozen && isContainer(e.raw) {
		e.raw = nil
	}
	return value, nil
}

func (d *dict) link(e *entry) {
	if e.prev = d.tail; d.tail == nil {
		d.head = e
	} else {
		d.tail.next = e
	}
	d.tail = e
	if d.length++; d.index != nil {
		d.index[e.id] = e
	} else if d.length >= indexedFrom {
		d.index = make(map[identity]*entry, 2*indexedFrom)
		for e := d.head; e != nil; e = e.next {
			d.index[e.id] = e
		}
	}
}

func (d *dict) unlink(e *entry) {
	if e.prev == nil {
		d.head = e.next
	} else {
		e.prev.next = e.next
	}
	if e.next == nil {
		d.tail = e.prev
	} else {
		e.next.prev = e.prev
	}
	d.length--
	delete(d.index, e.id)
}

func (d *dict) checkMutable() error {
	switch {
	case d.frozen:
		return errors.New("this dict is read-only")
	case d.iterators > 0:
		return errors.New("a dict cannot change during a loop over it")
	}
	return nil
}

// set is SetKey for callers that have not paid.
func (d *dict) set(m *machine, key, value starlark.Value) error {
	if _, err := m.slot(key); err != nil {
		return err
	}
	return d.SetKey(key, value)
}

// The methods below are for the interpreter, which the rewriter has made pay.

func (d *dict) Get(key starlark.Value) (starlark.Value, bool, error) {
	value, err := d.lookup(identify(key))
	return value, value != nil, err
}

func (d *dict) SetKey(key, value starlark.Value) error {
	if err := d.checkMutable(); err != nil {
		return err
	}
	id := identify(key)
	if e := d.find(id); e != nil {
		e.value, e.raw = value, nil
	} else {
		d.link(&entry{id: id, original: key, value: value})
	}
	return nil
}

func (d *dict) Len() int {
	d.list()
	return d.length
}

func (d *dict) Freeze() {
	if d.frozen {
		return
	}
	d.frozen = true
	for e := d.head; e != nil; e = e.next {
		if e.value != nil {
			e.value.Freeze()
		}
	}
}

// String shows no content, since it could not be paid for; see writeRepr.
func (*dict) String() string         { return "{...}" }
func (*dict) Type() string           { return "dict" }
func (d *dict) Truth() starlark.Bool { return d.Len() > 0 }
func (*dict) Hash() (uint32, error)  { return 0, errUnhashable }

func (d *dict) Iterate() starlark.Iterator {
	// A frozen dict may be shared between threads, so it is not written to.
	if !d.frozen {
		d.iterators++
	}
	return &keyIterator{dict: d, next: d.first()}
}

type keyIterator struct {
	dict *dict
	next *entry
}

func (it *keyIterator) Next(key *starlark.Value) bool {
	if it.next == nil {
		return false
	}
	*key, it.next = it.next.key(), it.next.next
	return true
}

func (it *keyIterator) Done() {
	if !it.dict.frozen {
		it.dict.iterators--
	}
}
