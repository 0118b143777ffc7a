package client

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/synodsync/synod/protocol"
)

// Pending returns the writes and commands that await the server's verdict, in order.
func (s *Space) Pending() []Write {
	s.mu.Lock()
	defer s.mu.Unlock()
	return writesOf(s.outbox.queue)
}

// Failed returns what the server has refused, oldest first. Each stays until it
// is retried or discarded.
func (s *Space) Failed() []Write { return s.listAside(stageFailed) }

// Unknown returns what was sent so long ago that the server can no longer say
// whether it took effect. It is never resent, unless the app retries it.
func (s *Space) Unknown() []Write { return s.listAside(stageUnknown) }

func (s *Space) listAside(stage stage) []Write {
	s.mu.Lock()
	defer s.mu.Unlock()
	return writesOf(slices.SortedFunc(maps.Values(s.outbox.aside[stage]), byOrder))
}

func writesOf(entries []*entry) (writes []Write) {
	for _, e := range entries {
		writes = append(writes, e.Write)
	}
	return writes
}

// Retry queues a failed or unknown write again, as a new one on the record as it is now.
func (s *Space) Retry(id string) error {
	return s.change(func() error {
		old, err := s.takeAside(id)
		if err != nil {
			return err
		}
		d := &draft{entry: entry{Write: old.Write, Partial: old.Partial}, strict: old.Expected != nil}
		d.Reason, d.Message, d.Violations = "", "", nil
		if old.Resolution != nil {
			// With the group closed, what remains of the choice is its value.
			d.Kind = protocol.KindUpdate
			for _, group := range s.mirror.groups[old.key()] {
				if group.ID == old.Resolution.Group {
					d.Kind, d.Resolution = protocol.KindResolve, resolutionOf(group)
				}
			}
		}
		s.enqueue(d)
		return nil
	})
}

// Discard forgets a failed or unknown write.
func (s *Space) Discard(id string) error {
	return s.change(func() error {
		_, err := s.takeAside(id)
		return err
	})
}

func (s *Space) takeAside(id string) (*entry, error) {
	e := cmp.Or(s.outbox.aside[stageFailed][id], s.outbox.aside[stageUnknown][id])
	if e == nil {
		return nil, fmt.Errorf("failed write %q: %w", id, ErrNotFound)
	}
	s.move(e, stageGone)
	return e, nil
}

// Lost returns the records, as last confirmed, that the server lacked or had in
// another state after it was restored from a backup. The app may write them again.
func (s *Space) Lost() []Record {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.SortedFunc(maps.Values(s.lost), byName)
}

// DiscardLost forgets records that Lost has returned.
func (s *Space) DiscardLost(records ...Record) error {
	return s.apply(func() {
		for _, record := range records {
			s.forgetLost(record.key())
		}
	})
}

func (s *Space) forgetLost(key recordKey) {
	delete(s.lost, key)
	s.store.put(key.stored(prefixLost), nil)
}

// move changes an entry's stage, in memory and in the store.
func (s *Space) move(e *entry, to stage) {
	if e.shown() && !e.isCommand() {
		s.touch(e.key())
	}
	s.outbox.move(e, to)
	s.saveEntry(e)
}
