package client

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/synodsync/synod/protocol"
)

// Queue puts a command in the outbox, in order with the writes and under a stored
// key. Its reply goes to the slots, and a refusal to [Space.Failed].
func (s *Space) Queue(command string, intent any) error {
	c, err := s.projections.prepare(command, intent, nil)
	if err != nil {
		return err
	}
	return s.apply(func() { s.enqueue(&draft{entry: entry{Write: Write{Command: command, Intent: c.intent}}}) })
}

// sendStored sends a queued or journaled command, unless that is no longer safe.
func (s *Space) sendStored(ctx context.Context, e *entry) error {
	policy := s.projections.policies[e.Command]
	first := e.SentAt.IsZero()
	if !first && (policy.NotIdempotent || time.Since(e.SentAt) > s.options.KeyLifetime) {
		s.projections.mark(policy.Required)
		return s.finish(e, stageUnknown, CodeUnknownOutcome, "it may have run, and sending it again could run it twice")
	}
	if first {
		if err := s.stamp(e, time.Now()); err != nil {
			return err
		}
	}
	_, err := s.projections.run(ctx, call{command: e.Command, key: e.ID, intent: e.Intent, policy: policy, attempts: s.round(), epoch: s.epoch()})
	_, unknown := errors.AsType[*UnknownOutcome](err)
	if first && err != nil && !unknown && !hasRun(err) {
		if err := s.stamp(e, time.Time{}); err != nil {
			return err
		}
	}
	switch problem := problemIn(err); {
	case hasRun(err):
		if err != nil {
			s.projections.mark(policy.Required)
		}
		return s.finish(e, stageGone, "", "")
	case problem.Code == protocol.CodeReceiptPruned:
		return s.finish(e, stageUnknown, problem.Code, problem.Detail)
	case isDenial(err):
		// A pull tells a command that is forbidden from a space that is.
		if err := s.pull(ctx); err != nil {
			return err
		}
		fallthrough
	case problem.Code == protocol.CodeInternal, problem.Code == protocol.CodeTooLarge:
		// None of these refusals says what became of an earlier attempt.
		if !first || unknown {
			s.projections.mark(policy.Required)
			return s.finish(e, stageUnknown, problem.Code, problem.Detail)
		}
		fallthrough
	case isVerdict(problem):
		return s.finish(e, stageFailed, problem.Code, problem.Detail)
	}
	return err
}

// hasRun reports whether the server confirmed a command, whatever became of its envelope.
func hasRun(err error) bool {
	_, refused := errors.AsType[*EnvelopeError](err)
	return err == nil || refused
}

func (s *Space) stamp(e *entry, sentAt time.Time) error {
	return s.apply(func() {
		e.SentAt = sentAt
		s.saveEntry(e)
	})
}

// finish does nothing if another sender of a journaled command, or an erasure, came first.
func (s *Space) finish(e *entry, to stage, reason protocol.Code, message string) error {
	return s.apply(func() {
		if e.Stage == stageQueued || e.Stage == stageJournaled {
			s.fail(e, to, reason, message)
		}
	})
}

// callJournaled is Call with the request kept on disk until it is answered. The
// same request made again in that time is a resend.
func (s *Space) callJournaled(ctx context.Context, command string, intent any, options []CallOption) (Reply, error) {
	c, err := s.projections.prepare(command, intent, options)
	if err != nil {
		return Reply{}, err
	}
	var e *entry
	resend := false
	err = s.apply(func() {
		for _, earlier := range s.outbox.aside[stageJournaled] {
			same := earlier.Command == command && bytes.Equal(earlier.Intent, c.intent) && time.Since(earlier.SentAt) <= s.options.KeyLifetime
			if earlier.ID == c.key || same && len(options) == 0 {
				e, resend, c.key = earlier, true, earlier.ID
			}
		}
		if !resend {
			e = &entry{Write: Write{ID: c.key, Command: command, Intent: c.intent}, Order: s.outbox.last + 1, Stage: stageJournaled, SentAt: time.Now()}
			s.outbox.add(e)
			s.saveEntry(e)
		}
		e.callers++
	})
	if err != nil {
		return Reply{}, err
	}
	reply, err := s.projections.run(ctx, c)
	_, unknown := errors.AsType[*UnknownOutcome](err)
	problem := problemIn(err)
	answered := hasRun(err) || isVerdict(problem) || problem.Code == protocol.CodeReceiptPruned
	// A failure to store this only means one more resend, which the server answers with a replay.
	_ = s.apply(func() {
		e.callers--
		if e.Stage == stageJournaled && (answered || !unknown && !resend && e.callers == 0) {
			s.move(e, stageGone)
		}
		s.rouse()
	})
	if resend && !answered && !unknown {
		err = &UnknownOutcome{Key: c.key, CanSync: true, Cause: err}
	}
	return reply, err
}

func (s *Space) resumeJournal(ctx context.Context) error {
	s.mu.Lock()
	entries := slices.SortedFunc(maps.Values(s.outbox.aside[stageJournaled]), byOrder)
	entries = slices.DeleteFunc(entries, func(e *entry) bool { return e.callers > 0 })
	s.mu.Unlock()
	for _, e := range entries {
		if err := s.sendStored(ctx, e); err != nil {
			return err
		}
	}
	return nil
}
