package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/synodsync/synod/protocol"
)

// maxResets ends a sync with a server that asks for one reset after another.
const maxResets = 4

// Sync sends the outbox and pulls until the local copy is up to date. It tries
// each node once, and returns the failure that stopped it; nothing is lost then.
// A space that is not manual does this by itself.
func (s *Space) Sync(ctx context.Context) error {
	ctx, cancel := s.during(ctx)
	defer cancel()
	if err := s.inTurn(ctx, s.syncRecords); err != nil {
		return err
	}
	return s.projections.catchUp(ctx)
}

func (s *Space) inTurn(ctx context.Context, work func(context.Context) error) error {
	if s.life.Err() != nil {
		return ErrClosed
	}
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
		return work(ctx)
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *Space) syncRecords(ctx context.Context) error {
	if s.Status().Err == nil {
		s.setState(Syncing, nil)
	}
	err := s.exchange(ctx)
	for resets := 0; needsReset(err) && resets < maxResets; resets++ {
		if err = s.reset(ctx, problemIn(err).Reason); err == nil {
			err = s.exchange(ctx)
		}
	}
	switch {
	case err == nil:
		s.setState(UpToDate, nil)
	case isDenial(err):
		err = errors.Join(err, s.dropCopy())
		s.setState(Denied, err)
	case Code(err) == CodeWrongActor:
		s.setState(Denied, err)
	default:
		s.setState(Offline, err)
	}
	return err
}

func needsReset(err error) bool {
	code := problemIn(err).Code
	return code == protocol.CodeResetRequired || code == protocol.CodeInvalidCursor
}

func (s *Space) exchange(ctx context.Context) error {
	if err := s.greet(ctx); err != nil {
		return err
	}
	// A server that takes no writes can still be read, and may stay so for long.
	err := s.sendAll(ctx)
	if err != nil && !isBusy(problemIn(err).Status) {
		return err
	}
	s.suspectConflicts()
	return cmp.Or(s.pull(ctx), err)
}

func (s *Space) sendAll(ctx context.Context) error {
	if err := s.resumeJournal(ctx); err != nil {
		return err
	}
	// Writes made from here on are left to the next sync, or a busy app would never pull.
	s.mu.Lock()
	last := s.outbox.last
	s.mu.Unlock()
	for next := s.front(); next != nil && next.Order <= last; next = s.front() {
		if err := s.sendNext(ctx); err != nil {
			return err
		}
	}
	return nil
}

// greet learns the acknowledgement before anything is numbered, since the store
// may have come back from a backup.
func (s *Space) greet(ctx context.Context) error {
	if s.greeted {
		return nil
	}
	err := s.hearAcknowledgement(ctx)
	s.greeted = err == nil
	return err
}

func (s *Space) hearAcknowledgement(ctx context.Context) error {
	acknowledged, epoch, err := s.askAcknowledgement(ctx)
	if err != nil {
		return err
	}
	if err := s.checkEpoch(ctx, epoch); err != nil {
		return err
	}
	return s.apply(func() { s.hear(acknowledged) })
}

func (s *Space) askAcknowledgement(ctx context.Context) (acknowledged, epoch int64, err error) {
	var replica protocol.Replica
	answer, err := s.get(ctx, spacePath(s.name, "replicas", s.meta.Replica), &replica)
	return replica.Acknowledged, answer.epoch, err
}

func (s *Space) hear(acknowledged int64) {
	if acknowledged > s.meta.Acknowledged {
		s.meta.Acknowledged = acknowledged
		s.saveMeta()
	}
}

// checkEpoch takes a new store's first epoch, and returns the reset that any other calls for.
func (s *Space) checkEpoch(ctx context.Context, epoch int64) error {
	switch known := s.epoch(); {
	case epoch == known || epoch == 0:
		return nil
	case known == 0:
		return s.apply(func() {
			s.meta.Epoch = epoch
			s.saveMeta()
		})
	default:
		// Only a refusal says whether the space was restored or erased, and this request changes nothing.
		r := commandRequest(s.name, protocol.PlayerSync, "", []byte(`{"capabilities":[]}`))
		r.header.Set(protocol.HeaderEpoch, fmt.Sprint(known))
		r.once, r.admit = false, s.admit
		if _, err := s.client.send(ctx, r, s.round()); err != nil {
			return err
		}
		return fmt.Errorf("the server names both epoch %d and epoch %d", known, epoch)
	}
}

func (s *Space) epoch() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.meta.Epoch
}

// round is the number of attempts that tries each node once.
func (s *Space) round() int { return len(s.client.config.Nodes) }

func (s *Space) get(ctx context.Context, path string, result any) (reply, error) {
	return s.client.fetch(ctx, request{method: http.MethodGet, path: path, admit: s.admit}, s.round(), result)
}

// pull brings every view, and then the conflicts, up to date.
func (s *Space) pull(ctx context.Context) error {
	s.mu.Lock()
	feeds := maps.Clone(s.mirror.Feeds)
	s.mu.Unlock()
	for _, view := range slices.Sorted(maps.Keys(feeds)) {
		err := s.eachPage(ctx, view, feeds[view].Cursor, func(p *page, epoch int64) error {
			if err := s.checkEpoch(ctx, epoch); err != nil {
				return err
			}
			return s.apply(func() { s.takePage(view, p) })
		})
		if err != nil {
			return err
		}
	}
	return s.relist(ctx)
}

// eachPage reads a view to its end. The next page is on its way while visit stores the last.
func (s *Space) eachPage(ctx context.Context, view, cursor string, visit func(p *page, epoch int64) error) error {
	visited := make(chan error, 1)
	visited <- nil
	for {
		p := new(page)
		answer, err := s.get(ctx, pullPath(s.name, view, cursor), p)
		if earlier := <-visited; earlier != nil {
			return earlier
		}
		switch {
		case err != nil:
			return err
		case p.Cursor == "":
			return errNoCursor
		case !p.More:
			return visit(p, answer.epoch)
		}
		cursor = p.Cursor
		go func() { visited <- visit(p, answer.epoch) }()
	}
}

var errNoCursor = errors.New("the server sent a page with no cursor")

func (s *Space) takePage(view string, p *page) {
	before := s.mirror.Feeds[view]
	s.mirror.apply(view, p, func(key recordKey) {
		s.touch(key)
		s.retell = s.retell || s.mirror.groups[key] != nil
	})
	for key := range s.touched {
		s.saveRecord(key)
		s.retireCovered(key)
	}
	clear(s.mirror.closed)
	s.retireFed()
	if s.mirror.Feeds[view] != before || len(s.touched) > 0 {
		s.saveMeta()
	}
	for _, commit := range p.Commits {
		for i := range commit.Changes {
			if change := &commit.Changes[i]; change.Kind == protocol.ChangeProjection {
				s.projections.want(change.Capability, change.StateRevision)
			}
		}
	}
}

// retireCovered drops the settled writes that a record's pulled version includes.
func (s *Space) retireCovered(key recordKey) {
	c := s.outbox.chain(key)
	if c == nil {
		return
	}
	version := s.mirror.row(key).version()
	for _, e := range c.entries {
		if e.Stage == stageQueued || e.Stage == stageSettled && e.Version > version {
			return
		}
		// A resolve that changes no value stays, and hides its group, until its commit arrives.
		if e.Stage == stageSettled && e.Resolution == nil {
			s.retire(e)
		}
	}
}

// retireFed drops the settled writes whose commits every view has passed.
func (s *Space) retireFed() {
	through := s.mirror.through()
	for o := &s.outbox; len(o.settled) > 0; o.settled = o.settled[1:] {
		if e := o.settled[0]; e.Stage == stageSettled {
			if e.Commit > through {
				return
			}
			s.retire(e)
		}
		o.settled[0] = nil
	}
}

// retire drops a settled write. If its record has left, no base will include it, so the next edit must name it.
func (s *Space) retire(e *entry) {
	if r := s.mirror.row(e.key()); r.left() && e.Version > r.Seen {
		r.After = e.ID
		s.saveRecord(e.key())
	}
	s.move(e, stageGone)
}
