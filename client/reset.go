package client

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/synodsync/synod/protocol"
)

// survey is what a new epoch knows of this replica.
type survey struct {
	epoch, acknowledged int64
	receipts            map[string]protocol.Result
}

// reset pulls afresh, beside the copy in use, and swaps it in with one transaction.
// If it is cut short, the server will ask for it again.
func (s *Space) reset(ctx context.Context, reason protocol.Code) error {
	found := survey{epoch: s.epoch()}
	newEpoch := reason == protocol.CodeEpochChanged || reason == protocol.CodeErased
	if newEpoch {
		var err error
		if found, err = s.survey(ctx, reason); err != nil {
			return err
		}
	}
	fresh := newMirror(s.options.Views)
	for _, view := range slices.Sorted(maps.Keys(fresh.Feeds)) {
		err := s.eachPage(ctx, view, "", func(p *page, epoch int64) error {
			if epoch != found.epoch {
				return errors.Join(s.checkEpoch(ctx, epoch), errors.New("the epoch changed during a reset"))
			}
			fresh.apply(view, p, func(recordKey) {})
			return nil
		})
		if err != nil {
			return err
		}
	}
	conflicts, err := s.listConflicts(ctx)
	if err != nil {
		return err
	}
	fresh.takeConflicts(conflicts)
	err = s.apply(func() {
		if reason == protocol.CodeEpochChanged {
			s.keepLost(fresh)
		}
		s.swap(fresh)
		if newEpoch {
			s.enterEpoch(found, reason)
		}
		s.retireFed()
	})
	// The projection changes that the feed would have brought are gone.
	s.projections.restart(found.epoch)
	return err
}

func (s *Space) survey(ctx context.Context, reason protocol.Code) (found survey, err error) {
	if found.acknowledged, found.epoch, err = s.askAcknowledgement(ctx); err != nil || reason == protocol.CodeErased {
		return found, err
	}
	var sent []string
	s.mu.Lock()
	for _, e := range s.outbox.queue {
		if e.Sequence != 0 {
			sent = append(sent, e.ID)
		}
	}
	s.mu.Unlock()
	found.receipts = map[string]protocol.Result{}
	for _, id := range sent {
		result, exists, err := s.ownResult(ctx, id)
		if err != nil {
			return found, err
		}
		if exists {
			found.receipts[id] = result
		}
	}
	return found, nil
}

func (s *Space) keepLost(fresh *mirror) {
	check := func(key recordKey) {
		old, now := s.confirmed(key), fresh.row(key)
		if old.Fields != nil && (!now.live() || now.Version <= old.Version && !sameFields(old.Fields, now.Fields)) {
			s.lost[key] = old
			s.store.put(key.stored(prefixLost), old)
		}
	}
	for key := range s.mirror.all() {
		check(key)
	}
	for collection, chains := range s.outbox.chains {
		for entity := range chains {
			check(recordKey{collection, entity})
		}
	}
}

// confirmed returns the pulled record with the own writes that the server has accepted since.
func (s *Space) confirmed(key recordKey) Record {
	record := s.pulled(key)
	if c := s.outbox.chain(key); c != nil {
		var accepted chain
		for _, e := range c.entries {
			if e.Stage == stageSettled {
				accepted.fold(e)
				record.Version = max(record.Version, e.Version)
			}
		}
		record.Fields = accepted.layOver(s.mirror.row(key))
	}
	return record
}

func (s *Space) swap(fresh *mirror) {
	for _, m := range []*mirror{s.mirror, fresh} {
		for key := range m.all() {
			s.touch(key)
		}
	}
	for key := range s.mirror.groups {
		fresh.closed[key] = true
	}
	s.mirror, s.retell = fresh, true
	s.resets++
	for key := range s.touched {
		s.saveRecord(key)
	}
	clear(fresh.closed)
	s.saveMeta()
}

// enterEpoch rebuilds the outbox for a history in which its versions and sequences mean nothing.
func (s *Space) enterEpoch(found survey, reason protocol.Code) {
	s.meta.Epoch, s.meta.Acknowledged, s.greeted = found.epoch, found.acknowledged, true
	s.dropSettled()
	entries := s.outbox.queue
	for _, e := range entries {
		if !e.isCommand() {
			s.touch(e.key())
		}
	}
	s.outbox.queue = nil
	clear(s.outbox.chains)
	if reason == protocol.CodeErased {
		s.erase(entries)
		return
	}
	// last holds each record's latest write that the new history has, or will have.
	last := map[recordKey]string{}
	for _, e := range entries {
		if !e.isCommand() {
			carryOver(e, found, last)
		}
		s.outbox.add(e)
		s.saveEntry(e)
	}
}

func carryOver(e *entry, found survey, last map[recordKey]string) {
	result, hasReceipt := found.receipts[e.ID]
	switch status := result.Status; {
	case status == protocol.StatusRejected || status == protocol.StatusValidationFailed || status == protocol.StatusPreconditionFailed:
		e.Stage, e.Reason, e.Message, e.Violations = stageFailed, result.Reason, result.Message, result.Violations
	case hasReceipt:
		// The fresh copy was pulled after the receipt was read, and so includes the write.
		e.Stage, last[e.key()] = stageGone, e.ID
	case e.Sequence != 0 && e.Sequence <= found.acknowledged:
		e.Stage, e.Reason, e.Message = stageUnknown, protocol.CodeEpochChanged, "the server was restored, and has no receipt for this write"
	case e.Kind == protocol.KindDelete || e.Kind == protocol.KindResolve || e.Expected != nil || e.Held:
		e.Stage, e.Reason, e.Message = stageFailed, protocol.CodeEpochChanged, "the server was restored, and the record may not be the one that this write was meant for"
	default:
		e.Sequence, e.Base = 0, 0
		e.DependsOn, last[e.key()] = last[e.key()], e.ID
	}
}

func (s *Space) erase(entries []*entry) {
	for _, aside := range s.outbox.aside {
		entries = slices.AppendSeq(entries, maps.Values(aside))
		clear(aside)
	}
	for _, e := range entries {
		e.Stage = stageGone
		s.saveEntry(e)
	}
	for key := range s.lost {
		s.forgetLost(key)
	}
}

// dropCopy forgets all that came from the server, and keeps the app's own unsent work.
func (s *Space) dropCopy() error {
	defer s.projections.empty()
	return s.apply(func() {
		s.swap(newMirror(s.options.Views))
		s.dropSettled()
	})
}

func (s *Space) dropSettled() {
	for _, e := range s.outbox.settled {
		if e.Stage == stageSettled {
			s.move(e, stageGone)
		}
	}
	s.outbox.settled = nil
}
