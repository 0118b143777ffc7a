package client

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/synodsync/synod/protocol"
)

// recordKey names a record.
type recordKey struct{ collection, entity string }

// stored joins the names with NUL, which no id may hold.
func (k recordKey) stored(prefix string) string { return prefix + k.collection + "\x00" + k.entity }

func parseKey(stored string) recordKey {
	collection, entity, _ := strings.Cut(stored[len(prefixRow):], "\x00")
	return recordKey{collection, entity}
}

// load reads the store into memory.
func (s *Space) load() error {
	var saved progress
	err := s.store.each(func(key string, value []byte) error {
		if err := s.loadPair(key, value, &saved); err != nil {
			return fmt.Errorf("the store is damaged at %q: %w", key, err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if s.meta.Space != s.name {
		return fmt.Errorf("the store holds the space %q", s.meta.Space)
	}
	s.mirror.Relist = saved.Relist
	for view := range s.mirror.Feeds {
		s.mirror.Feeds[view] = saved.Feeds[view]
	}
	return s.apply(s.saveMeta)
}

func (s *Space) loadPair(key string, value []byte, saved *progress) (err error) {
	switch {
	case key == keyMeta:
		err = json.Unmarshal(value, &s.meta)
	case key == keyProgress:
		err = json.Unmarshal(value, saved)
	case strings.HasPrefix(key, prefixRow):
		r := new(row)
		err = json.Unmarshal(value, r)
		s.loadRow(parseKey(key), r)
	case strings.HasPrefix(key, prefixGroups):
		var groups []protocol.Group
		err = json.Unmarshal(value, &groups)
		s.mirror.groups[parseKey(key)] = groups
	case strings.HasPrefix(key, prefixLost):
		var record Record
		err = json.Unmarshal(value, &record)
		s.lost[parseKey(key)] = record
	case strings.HasPrefix(key, prefixWrite):
		e := new(entry)
		err = json.Unmarshal(value, e)
		s.outbox.add(e)
	}
	return err
}

// loadRow takes the row out of views that the app no longer asks for.
func (s *Space) loadRow(key recordKey, r *row) {
	s.mirror.put(key, r)
	before := len(r.In)
	r.In = slices.DeleteFunc(r.In, func(in membership) bool {
		_, wanted := s.mirror.Feeds[in.View]
		return !wanted
	})
	if len(r.In) < before {
		s.mirror.tidy(key, r)
		s.saveRecord(key)
	}
}

func (s *Space) saveMeta() {
	s.store.put(keyMeta, &s.meta)
	s.store.put(keyProgress, &s.mirror.progress)
}

// saveRecord has the mirror's row and conflicts stored, or deleted if it has none.
func (s *Space) saveRecord(key recordKey) {
	if s.store.db == nil {
		return
	}
	if r := s.mirror.row(key); r != nil {
		s.store.put(key.stored(prefixRow), r)
	} else {
		s.store.put(key.stored(prefixRow), nil)
	}
	if groups := s.mirror.groups[key]; groups != nil {
		s.store.put(key.stored(prefixGroups), groups)
	} else if s.mirror.closed[key] {
		s.store.put(key.stored(prefixGroups), nil)
	}
}

func (s *Space) saveEntry(e *entry) {
	key := fmt.Sprintf("%s%016x", prefixWrite, e.Order)
	if e.Stage == stageGone {
		s.store.put(key, nil)
	} else {
		s.store.put(key, e)
	}
}
