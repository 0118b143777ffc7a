package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/protocol"
)

// pushBytes ends a push well within the server's limit, and a usual proxy's. One
// larger write goes alone.
const pushBytes = 960 << 10

func (s *Space) front() *entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.outbox.queue) == 0 {
		return nil
	}
	return s.outbox.queue[0]
}

// sendNext makes one request for the front of the queue, and acts on the answer.
func (s *Space) sendNext(ctx context.Context) error {
	switch e := s.front(); {
	case e == nil:
		return nil
	case e.isCommand():
		return s.sendStored(ctx, e)
	}
	var batch []*entry
	var body []byte
	err := s.change(func() (err error) {
		batch, body, err = s.nextPush()
		return err
	})
	if err != nil {
		return err
	}
	var answer protocol.PushReply
	if len(body) > protocol.MaxBodyBytes {
		// A server may hang up on such a body rather than answer, which would look like an outage.
		err = protocol.Errorf(protocol.CodeTooLarge, "the write has %d bytes, and the limit is %d", len(body), protocol.MaxBodyBytes)
	} else {
		r := request{method: http.MethodPost, path: spacePath(s.name, "push"), body: body, admit: s.admit}
		_, err = s.client.fetch(ctx, r, s.round(), &answer)
	}
	if problem := problemIn(err); refusesPush(problem) {
		return s.split(ctx, batch, problem)
	} else if err != nil {
		return err
	}
	if !slices.EqualFunc(batch, answer.Results, func(e *entry, r protocol.Result) bool { return e.ID == r.ID }) {
		return errors.New("the server's results do not match the push")
	}
	return s.takeResults(ctx, batch, answer.Results)
}

// nextPush numbers and encodes the writes at the front of the queue.
func (s *Space) nextPush() (batch []*entry, body []byte, err error) {
	body = []byte("{")
	if s.meta.Epoch != 0 {
		body = fmt.Appendf(body, `"epoch":%d,`, s.meta.Epoch)
	}
	if s.options.Rebase != nil {
		body = fmt.Appendf(body, `"on_conflict":%q,`, protocol.OnConflictPull)
	}
	body = append(body, `"mutations":[`...)
	next := s.meta.Acknowledged + 1
	for i, e := range s.outbox.queue {
		if i == s.pushLimit || e.isCommand() || e.Held && i > 0 {
			break
		}
		m := e.mutation(s.meta.Replica)
		if m.Sequence == 0 {
			m.Sequence = next
		}
		encoded, err := json.Marshal(&m)
		if err != nil {
			return nil, nil, err
		}
		if i > 0 {
			if len(body)+len(encoded) > pushBytes {
				break
			}
			body = append(body, ',')
		}
		if e.Sequence == 0 {
			e.Sequence = m.Sequence
			s.saveEntry(e)
		}
		batch, body, next = append(batch, e), append(body, encoded...), max(next, e.Sequence+1)
	}
	return batch, append(body, "]}"...), nil
}

func (e *entry) mutation(replica string) protocol.Mutation {
	m := protocol.Mutation{
		ID: e.ID, Replica: replica, Sequence: e.Sequence, Collection: e.Collection, Entity: e.Entity, Kind: e.Kind,
		BaseVersion: e.Base, Operations: e.Operations, DependsOn: e.DependsOn, ExpectedVersion: e.Expected, Resolution: e.Resolution,
	}
	if e.Partial {
		m.Atomic = new(false)
	}
	return m
}

func (s *Space) takeResults(ctx context.Context, batch []*entry, results []protocol.Result) error {
	final := 0
	err := s.apply(func() {
		for ; final < len(batch) && isFinal(results[final].Status); final++ {
			s.hear(max(results[final].Acknowledged, batch[final].Sequence))
			s.conclude(batch[final], results[final])
		}
		for key := range s.touched {
			s.retireCovered(key)
		}
		s.retireFed()
	})
	if err != nil || final == len(batch) {
		s.pushLimit = min(2*s.pushLimit, protocol.MaxPushMutations)
		return err
	}
	switch e, result := batch[final], results[final]; result.Status {
	case protocol.StatusMutationGap:
		if result.Acknowledged+1 == e.Sequence {
			return fmt.Errorf("the server both expects and refuses sequence %d", e.Sequence)
		}
		return s.apply(func() {
			s.meta.Acknowledged = result.Acknowledged
			s.saveMeta()
			s.unnumber()
		})
	case protocol.StatusPullRequired:
		return s.rebase(ctx, e, result)
	case protocol.StatusInvalidRequest, protocol.StatusProtocolError:
		// If many are bad, each would otherwise cost a full push.
		s.pushLimit = max(2*final, 1)
		return s.takeRefusal(ctx, e, result)
	default:
		if final == 0 {
			return fmt.Errorf("the server answered the first write of a push with %q", result.Status)
		}
		return nil
	}
}

func isFinal(status protocol.Status) bool {
	switch status {
	case protocol.StatusApplied, protocol.StatusNoop, protocol.StatusConflict, protocol.StatusPartial, protocol.StatusRejected,
		protocol.StatusValidationFailed, protocol.StatusPreconditionFailed, protocol.StatusReceiptPruned:
		return true
	}
	return false
}

// conclude takes the first queued write off the queue, by its result.
func (s *Space) conclude(e *entry, result protocol.Result) {
	switch result.Status {
	case protocol.StatusApplied, protocol.StatusNoop, protocol.StatusConflict, protocol.StatusPartial:
		s.settle(e, result)
	default:
		to, reason := stageFailed, result.Reason
		if result.Status == protocol.StatusReceiptPruned {
			to = stageUnknown
		}
		if reason == "" {
			reason = protocol.Code(result.Status)
		}
		e.Violations = result.Violations
		s.fail(e, to, reason, result.Message)
	}
	if report, write := s.options.OnResult, e.Write; report != nil {
		s.publisher.post(func() { report(write, result) })
	}
}

func (s *Space) settle(e *entry, result protocol.Result) {
	s.touch(e.key())
	e.Commit, e.Version, e.Unwritten = result.Commit, result.Version, nil
	for _, op := range e.Operations {
		decision := result.Decisions[op.Field]
		conflicted := slices.ContainsFunc(result.Conflicts, func(c protocol.Conflict) bool { return c.Field == op.Field })
		if result.Status == protocol.StatusConflict || decision != protocol.PolicyClientWins && (conflicted || decision != "") {
			e.Unwritten = append(e.Unwritten, op.Field)
		}
	}
	s.move(e, stageSettled)
	// The feed of a view has no conflicts.
	if _, whole := s.mirror.Feeds[""]; !whole && (len(result.Conflicts) > 0 || e.Resolution != nil) {
		s.mirror.Relist = true
		s.saveMeta()
	}
}

// fail sets a write aside, and mends the one that depends on it, unless that has been sent.
func (s *Space) fail(e *entry, to stage, reason protocol.Code, message string) {
	e.Reason, e.Message = reason, message
	s.move(e, to)
	if e.isCommand() {
		return
	}
	before, after := s.outbox.chain(e.key()).neighbours(e)
	if after == nil || after.DependsOn != e.ID || after.Sequence != 0 {
		return
	}
	if after.DependsOn = e.DependsOn; before != nil {
		after.DependsOn = before.ID
	}
	s.saveEntry(after)
	if after.Held {
		s.fail(after, stageFailed, reason, message)
	}
}

// unnumber takes back the sequences of writes that the server has not processed.
func (s *Space) unnumber() {
	for _, e := range s.outbox.queue {
		if e.Sequence == 0 {
			return
		}
		e.Sequence = 0
		s.saveEntry(e)
	}
}

// rebase has the app redo a write on the current record. It keeps its id and sequence.
func (s *Space) rebase(ctx context.Context, e *entry, result protocol.Result) error {
	if s.options.Rebase == nil {
		return errors.New("the server asked for a rebase, which was not offered")
	}
	if err := s.pull(ctx); err != nil {
		return err
	}
	s.mu.Lock()
	current, write := s.pulled(e.key()), e.Write
	s.mu.Unlock()
	// Outside every view, the result is all that is known of the record.
	for _, conflict := range result.Conflicts {
		if conflict.CurrentVersion > current.Version || current.Fields == nil {
			current.Fields = overlay(current.Fields, map[string]jsontext.Value{conflict.Field: conflict.Current})
		}
	}
	for _, conflict := range result.Conflicts {
		current.Version = max(current.Version, conflict.CurrentVersion)
	}
	write.Operations = slices.Clone(write.Operations)
	operations := s.options.Rebase(write, current)
	if _, err := json.Marshal(operations); err != nil {
		return fmt.Errorf("the operations from Rebase: %w", err)
	}
	return s.apply(func() {
		s.touch(e.key())
		e.Operations, e.Base = operations, current.Version
		s.outbox.chain(e.key()).outdated = true
		s.saveEntry(e)
	})
}
