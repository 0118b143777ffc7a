package store

import (
	"bytes"
	"errors"
	"fmt"
	"iter"

	"github.com/cockroachdb/pebble/v2"

	"github.com/synodsync/synod/internal/engine"
)

// View is one group's state as of one moment. It holds an iterator, which unlike
// a Pebble snapshot keeps its data when a newer state is installed.
//
// A read that fails returns nothing, and Close reports it.
type View struct {
	span Span
	// points serves single reads, and is cloned for each scan.
	points *pebble.Iterator
	key    []byte
	err    error
}

// View opens a view of the group with this span.
func (db *DB) View(span Span) (*View, error) {
	return db.view(span, false)
}

// view is told whether most lookups will find nothing. Only then do the last
// level's filters pay for their place in the cache.
func (db *DB) view(span Span, missing bool) (*View, error) {
	points, err := db.pebble.NewIter(&pebble.IterOptions{LowerBound: span.start, UpperBound: span.end, UseL6Filters: missing})
	if err != nil {
		return nil, fmt.Errorf("read state: %w", err)
	}
	return &View{span: span, points: points}, nil
}

// Close releases the view, and returns the first error of any read from it.
func (v *View) Close() error {
	v.check(v.points.Close())
	return v.err
}

func (v *View) check(err error) bool {
	if v.err == nil && err != nil {
		v.err = fmt.Errorf("read state: %w", err)
	}
	return v.err == nil
}

func (v *View) decode(it *pebble.Iterator, row engine.Row) bool {
	value, err := it.ValueAndErr()
	return v.check(err) && v.check(decode(it.Key(), value, row))
}

func (v *View) get(key []byte, fresh func() engine.Row) engine.Row {
	// With Pebble's default comparer, a key is its own prefix.
	if !v.points.SeekPrefixGE(key) {
		v.check(v.points.Error())
		return nil
	}
	if row := fresh(); v.decode(v.points, row) {
		return row
	}
	return nil
}

// Own reads one of the group's own rows, and reports whether it exists.
func (v *View) Own(tag Tag, row engine.Row) bool {
	return v.get(v.span.appendOwn(nil, tag), func() engine.Row { return row }) != nil
}

// Position is zero if the group has no state.
func (v *View) Position() (position Position) {
	v.Own(tagPosition, &position)
	return position
}

// scan yields an iterator at each key from start up to end.
func (v *View) scan(start, end []byte) iter.Seq[*pebble.Iterator] {
	return func(yield func(*pebble.Iterator) bool) {
		if bytes.Compare(start, end) >= 0 {
			return
		}
		it, err := v.points.Clone(pebble.CloneOptions{IterOptions: &pebble.IterOptions{LowerBound: start, UpperBound: end}})
		if !v.check(err) {
			return
		}
		defer func() { v.check(errors.Join(it.Error(), it.Close())) }()
		for more := it.First(); more && yield(it); {
			more = it.Next()
		}
	}
}

// Spaces yields the summary of each space whose name starts with prefix and
// sorts after after, in order.
func (v *View) Spaces(prefix, after string) iter.Seq2[string, engine.Space] {
	return func(yield func(string, engine.Space) bool) {
		base := v.span.appendOwn(nil, tagSpaces)
		start, end := append(bytes.Clone(base), max(prefix, after+"\x00")...), prefixEnd(append(bytes.Clone(base), prefix...))
		for it := range v.scan(start, end) {
			var space engine.Space
			if !v.decode(it, &space) || !yield(string(it.Key()[len(base):]), space) {
				return
			}
		}
	}
}

// SpaceView is one space within a view.
type SpaceView struct {
	view *View
	keys spaceKeys
}

// Space returns one space of the view.
func (v *View) Space(name string) *SpaceView {
	return &SpaceView{view: v, keys: v.span.keysOf(name)}
}

// Get implements [engine.Reader].
func (s *SpaceView) Get(key engine.Key, fresh func() engine.Row) engine.Row {
	s.view.key = s.keys.append(s.view.key[:0], key)
	return s.view.get(s.view.key, fresh)
}

// Scan yields, in order, the names in each key that starts with prefix and
// sorts after after. It decodes each row into row first, reusing its memory.
func (s *SpaceView) Scan(prefix, after engine.Key, row engine.Row) iter.Seq[[3]string] {
	return func(yield func([3]string) bool) {
		start := s.keys.append(nil, prefix)
		end := prefixEnd(start)
		if next := append(s.keys.append(nil, after), 0); bytes.Compare(next, start) > 0 {
			start = next
		}
		skip := len(s.keys.append(nil, engine.Key{Table: prefix.Table}))
		for it := range s.view.scan(start, end) {
			if !s.view.decode(it, row) || !yield(names(it.Key()[skip:])) {
				return
			}
		}
	}
}

// Collections yields, in order, each collection that has a live or deleted record
// and sorts after after.
func (s *SpaceView) Collections(after string) iter.Seq[string] {
	return func(yield func(string) bool) {
		prefix := s.keys.append(nil, engine.RecordKey("", ""))
		it, next := s.view.points, prefix
		if after != "" {
			next = prefixEnd(s.keys.append(nil, engine.RecordKey(after, "")))
		}
		for it.SeekGE(next) && bytes.HasPrefix(it.Key(), prefix) {
			collection := names(it.Key()[len(prefix):])[0]
			if !yield(collection) {
				return
			}
			next = prefixEnd(s.keys.append(nil, engine.RecordKey(collection, "")))
		}
		s.view.check(it.Error())
	}
}
