package client

import (
	"slices"
	"sync"
	"sync/atomic"
)

// Change is a record's new state.
type Change struct {
	Record
	// Gone says that it was deleted, or is out of sight. It then has no Fields.
	Gone bool
}

// State says how a space stands with the server.
type State string

// The states of a space.
const (
	Offline  State = "offline"
	Syncing  State = "syncing"
	UpToDate State = "up_to_date"
	Denied   State = "denied"
)

// Status is a space's state, and the lengths of its lists.
type Status struct {
	State State
	// Err is why it is offline or denied. It is nil before the first attempt.
	Err                            error
	Pending, Failed, Unknown, Lost int
	// Conflicted counts the records with an open conflict.
	Conflicted int
}

// audience is who listens to a space, and what they have yet to hear.
type audience struct {
	subscribers map[string]*listeners[[]Change]
	watchers    listeners[Status]
	// touched holds the records of this transaction as they were before it, if anybody listens.
	touched map[recordKey]Record
	state   State
	cause   error
	told    Status
	// retell has the watchers called although the status reads the same.
	retell bool
}

func newAudience() audience {
	return audience{subscribers: map[string]*listeners[[]Change]{}, state: Offline}
}

// Subscribe calls notify with a collection's records, and from then on with those
// that each write or page changes, until cancel is called.
func (s *Space) Subscribe(collection string, notify func([]Change)) (cancel func()) {
	s.mu.Lock()
	var first []Change
	for _, record := range s.list(collection) {
		first = append(first, Change{Record: record})
	}
	if s.subscribers[collection] == nil {
		s.subscribers[collection] = new(listeners[[]Change])
	}
	call, cancel := s.subscribers[collection].add(&s.mu, notify)
	s.publisher.post(func() { call(first) })
	s.mu.Unlock()
	s.publisher.drain()
	return cancel
}

// Status returns the space's status now.
func (s *Space) Status() Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.status()
}

// SubscribeStatus calls notify with the status now, and whenever it or a conflict changes.
func (s *Space) SubscribeStatus(notify func(Status)) (cancel func()) {
	s.mu.Lock()
	first := s.status()
	call, cancel := s.watchers.add(&s.mu, notify)
	s.publisher.post(func() { call(first) })
	s.mu.Unlock()
	s.publisher.drain()
	return cancel
}

func (s *Space) status() Status {
	status := Status{
		State: s.state, Err: s.cause, Pending: len(s.outbox.queue), Lost: len(s.lost), Conflicted: len(s.mirror.groups),
		Failed: len(s.outbox.aside[stageFailed]), Unknown: len(s.outbox.aside[stageUnknown]),
	}
	if status.State == UpToDate && (status.Pending > 0 || len(s.outbox.settled) > 0) {
		status.State = Syncing
	}
	return status
}

// setState also works on a store that has failed, which is what it then reports.
func (s *Space) setState(state State, cause error) {
	s.mu.Lock()
	s.state, s.cause, s.retell = state, cause, cause != nil
	s.announce()
	s.mu.Unlock()
	s.publisher.drain()
}

// touch must come before anything that changes how a record is shown.
func (s *Space) touch(key recordKey) {
	if _, done := s.touched[key]; done {
		return
	}
	if s.touched == nil {
		s.touched = map[recordKey]Record{}
	}
	var before Record
	if s.hasSubscribers(key.collection) {
		before = s.shown(key)
	}
	s.touched[key] = before
}

func (s *Space) hasSubscribers(collection string) bool {
	return s.subscribers[collection].any() || s.subscribers[""].any()
}

// announce ends a transaction, and posts what it has changed.
func (s *Space) announce() {
	var changes []Change
	for key, before := range s.touched {
		s.outbox.refold(key)
		if !s.hasSubscribers(key.collection) {
			continue
		}
		if now := s.shown(key); !sameFields(before.Fields, now.Fields) {
			changes = append(changes, Change{Record: now, Gone: now.Fields == nil})
		}
	}
	s.touched = nil
	slices.SortFunc(changes, func(a, b Change) int { return byName(a.Record, b.Record) })
	if len(changes) > 0 {
		s.subscribers[""].post(&s.publisher, changes)
	}
	for len(changes) > 0 {
		n := 1
		for n < len(changes) && changes[n].Collection == changes[0].Collection {
			n++
		}
		s.subscribers[changes[0].Collection].post(&s.publisher, changes[:n:n])
		changes = changes[n:]
	}

	status := s.status()
	counts := status
	// Not every error can be compared.
	if counts.Err = nil; counts != s.told || s.retell {
		s.told, s.retell = counts, false
		s.watchers.post(&s.publisher, status)
	}
}

// listeners is a list of callbacks, guarded by its owner's mutex.
type listeners[T any] struct{ calls []*func(T) }

func (l *listeners[T]) add(guard *sync.Mutex, notify func(T)) (call func(T), cancel func()) {
	var cancelled atomic.Bool
	call = func(value T) {
		if !cancelled.Load() {
			notify(value)
		}
	}
	handle := new(call)
	l.calls = append(l.calls, handle)
	return call, func() {
		cancelled.Store(true)
		guard.Lock()
		defer guard.Unlock()
		l.calls = slices.DeleteFunc(l.calls, func(other *func(T)) bool { return other == handle })
	}
}

func (l *listeners[T]) any() bool { return l != nil && len(l.calls) > 0 }

func (l *listeners[T]) post(to *publisher, value T) {
	if l == nil {
		return
	}
	for _, call := range l.calls {
		to.post(func() { (*call)(value) })
	}
}

// publisher runs callbacks one at a time, in the order posted, with no lock held.
type publisher struct {
	mu       sync.Mutex
	queue    []func()
	draining bool
}

func (p *publisher) post(call func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.queue = append(p.queue, call)
}

// drain returns at once if a callback is running, which may be its caller.
func (p *publisher) drain() {
	p.mu.Lock()
	if p.draining {
		p.mu.Unlock()
		return
	}
	for p.draining = true; len(p.queue) > 0; p.mu.Lock() {
		calls := p.queue
		p.queue = nil
		p.mu.Unlock()
		for _, call := range calls {
			call()
		}
	}
	p.draining = false
	p.mu.Unlock()
}
