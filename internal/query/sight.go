package query

import (
	"crypto/sha256"
	"encoding/binary"

	"github.com/synodsync/synod/internal/app"
	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/protocol"
)

// sight is the part of a space that a reader syncs: what it may read, narrowed
// to one collection or view if it asked for that.
type sight struct {
	*reader
	collection string
	view       *app.View
	params     map[string]string
	// The commits of one entry share a time, so the last one is kept as text.
	time     int64
	timeText []byte
}

func (r *reader) newSight() (*sight, error) {
	s := &sight{reader: r}
	if r.View == "" {
		return s, nil
	}
	if s.view = r.running.Rules.View(r.View); s.view == nil {
		if _, recent := parseRecent(r.Cursor); r.Cursor != "" && r.Cursor != firstCommit && !recent {
			return nil, protocol.Reset(protocol.CodeScopeChanged, "the app has no view %q", r.View)
		}
		return nil, protocol.Errorf(protocol.CodeNotFound, "the app has no view %q", r.View)
	}
	s.collection, s.params = s.view.Collection, make(map[string]string, len(r.Params))
	for _, param := range r.Params {
		s.params[param.Name] = param.Value
	}
	return s, nil
}

// checkParams refuses a view that a missing parameter would leave empty for ever.
func (s *sight) checkParams() error {
	if s.view == nil {
		return nil
	}
	for _, name := range s.view.NeededParams() {
		if _, given := s.params[name]; !given {
			return protocol.Errorf(protocol.CodeInvalidRequest, "view %q needs param.%.256s", s.View, name)
		}
	}
	return nil
}

func (s *sight) covers(collection string) bool {
	return s.collection == "" || s.collection == collection
}

// sees reports whether a version of a record in a covered collection is in sight.
func (s *sight) sees(collection, entity string, record *engine.Record) bool {
	return s.mayRead(collection, entity, record) && (s.view == nil || s.view.Matches(s.subject(entity), record, s.params))
}

// readsNow reports whether the reader, who may read a past version of a record,
// may still read it.
func (s *sight) readsNow(change *engine.Change) bool {
	if s.Caller.Admin || !s.running.Rules.Collection(change.Collection).Guarded() {
		return true
	}
	now := s.current(change.Collection, change.Entity)
	return now != nil && (now.Version == change.Record.Version || s.mayRead(change.Collection, change.Entity, now))
}

// scope spells out what a sight depends on, to be summed up in a cursor.
type scope []byte

func (s scope) add(parts ...string) scope {
	s = binary.AppendUvarint(s, uint64(len(parts)))
	for _, part := range parts {
		s = append(binary.AppendUvarint(s, uint64(len(part))), part...)
	}
	return s
}

func (s scope) sum() uint64 {
	sum := sha256.Sum256(s)
	return binary.BigEndian.Uint64(sum[:])
}

// readerSum sums up who asks, and for which view.
func (s *sight) readerSum() uint64 {
	caller := &s.Caller
	spelt := make(scope, 0, 256).add(caller.Actor, caller.Integration, string(caller.Attributes), s.View).add(caller.Roles...)
	if caller.Admin {
		spelt = spelt.add("admin")
	}
	if s.view != nil {
		for _, param := range s.Params {
			spelt = spelt.add(param.Name, param.Value)
		}
	}
	return spelt.sum()
}

// rulesSum sums up what the app lets this reader see. Records of a collection
// that the app does not declare are hidden, so declaring or dropping one changes
// the sight in just those spaces that have any.
func (s *sight) rulesSum() uint64 {
	rules := s.running.Rules
	spelt := scope(nil).add(string(rules.Scope(&s.Caller, s.view)))
	if s.view == nil && !s.Caller.Admin && rules.Collection("*") == nil {
		for collection := range s.rows.Collections("") {
			if rules.Collection(collection) == nil {
				spelt = spelt.add(collection)
			}
		}
	}
	return spelt.sum()
}
