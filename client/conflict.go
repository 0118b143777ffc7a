package client

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/synodsync/synod/protocol"
)

// Conflicts returns the open conflicts with their open candidates, apart from
// those that a pending write resolves.
func (s *Space) Conflicts() []protocol.Group {
	s.mu.Lock()
	defer s.mu.Unlock()
	var open []protocol.Group
	for key, groups := range s.mirror.groups {
		for _, group := range groups {
			if !s.resolving(key, group.ID) {
				group.Candidates = slices.Clone(group.Candidates)
				open = append(open, group)
			}
		}
	}
	slices.SortFunc(open, func(a, b protocol.Group) int {
		return cmp.Or(strings.Compare(a.Collection, b.Collection), strings.Compare(a.Entity, b.Entity), strings.Compare(a.Field, b.Field))
	})
	return open
}

func (s *Space) resolving(key recordKey, group string) bool {
	c := s.outbox.chain(key)
	return c != nil && slices.ContainsFunc(c.entries, func(e *entry) bool { return e.Resolution != nil && e.Resolution.Group == group })
}

// Resolve closes a conflict by choosing one of its candidates, and then applies
// the operations that were held back with it.
func (s *Space) Resolve(conflict protocol.Group, candidate string) error {
	i := slices.IndexFunc(conflict.Candidates, func(c protocol.Candidate) bool { return c.ID == candidate })
	if i < 0 {
		return fmt.Errorf("candidate %q: %w", candidate, ErrNotFound)
	}
	chosen := conflict.Candidates[i]
	op := protocol.Operation{Op: protocol.OpSet, Field: conflict.Field, Value: chosen.Value}
	if chosen.Unset {
		op.Op, op.Value = protocol.OpUnset, nil
	}
	return s.resolve(conflict, op, chosen.Held)
}

// ResolveWith closes a conflict with a value of the app's own, such as a merge.
func (s *Space) ResolveWith(conflict protocol.Group, value any) error {
	operations, err := setAll(map[string]any{conflict.Field: value})
	if err != nil {
		return err
	}
	return s.resolve(conflict, operations[0], nil)
}

func (s *Space) resolve(conflict protocol.Group, op protocol.Operation, held []protocol.Operation) error {
	write := Write{Kind: protocol.KindResolve, Collection: conflict.Collection, Entity: conflict.Entity, Operations: []protocol.Operation{op}}
	return s.apply(func() {
		s.enqueue(&draft{entry: entry{Write: write, Resolution: resolutionOf(conflict)}})
		if len(held) > 0 {
			write.Kind, write.Operations = protocol.KindUpdate, held
			s.enqueue(&draft{entry: entry{Write: write, Held: true}})
		}
	})
}

func resolutionOf(group protocol.Group) *protocol.Resolution {
	resolution := &protocol.Resolution{Group: group.ID, Revision: group.Revision}
	for _, candidate := range group.Candidates {
		resolution.Candidates = append(resolution.Candidates, candidate.ID)
	}
	return resolution
}

// suspectConflicts has the conflicts listed again if there are only views, whose feeds never tell of one.
func (s *Space) suspectConflicts() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, whole := s.mirror.Feeds[""]; !whole {
		s.mirror.Relist = true
	}
}

// relist fetches the open conflicts, if the feed may have missed some.
func (s *Space) relist(ctx context.Context) error {
	s.mu.Lock()
	due := s.mirror.Relist
	s.mu.Unlock()
	if !due {
		return nil
	}
	listed, err := s.listConflicts(ctx)
	if err != nil {
		return err
	}
	return s.apply(func() {
		old := s.mirror.groups
		s.mirror.takeConflicts(listed)
		s.saveMeta()
		if reflect.DeepEqual(old, s.mirror.groups) {
			return
		}
		for key := range old {
			s.mirror.closed[key] = true
			s.saveRecord(key)
		}
		for key := range s.mirror.groups {
			s.saveRecord(key)
		}
		clear(s.mirror.closed)
		s.retell = true
	})
}

func (s *Space) listConflicts(ctx context.Context) (listed []protocol.Group, err error) {
	for query := ""; ; {
		var page protocol.Groups
		if _, err := s.get(ctx, spacePath(s.name, "conflicts")+query, &page); err != nil {
			return nil, err
		}
		if listed = append(listed, page.Groups...); page.Next == "" {
			return listed, nil
		}
		query = "?after=" + url.QueryEscape(page.Next)
	}
}

func (m *mirror) takeConflicts(listed []protocol.Group) {
	m.groups, m.Relist = map[recordKey][]protocol.Group{}, false
	for _, group := range listed {
		group.Open = true
		group.Candidates = slices.DeleteFunc(group.Candidates, func(c protocol.Candidate) bool { return c.Resolved })
		if key := (recordKey{group.Collection, group.Entity}); m.row(key).live() {
			m.groups[key] = append(m.groups[key], group)
		}
	}
}
