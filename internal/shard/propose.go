package shard

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/hashicorp/raft"

	"github.com/synodsync/synod/internal/fsm"
	"github.com/synodsync/synod/internal/wait"
)

// Propose commits a command, and returns what the machine made of it. Commands
// with the same share have a bounded part of the queue between them.
func (r *Replica) Propose(ctx context.Context, share string, command []byte) (any, error) {
	p := &proposal{share: share, command: command}
	if err := r.submit(ctx, p); err != nil {
		return nil, err
	}
	return p.result, nil
}

func (r *Replica) submit(ctx context.Context, p *proposal) error {
	if r.life.Load().raft.State() != raft.Leader {
		return ErrNotLeader
	}
	p.done = make(chan struct{})
	if err := r.queue.add(p); err != nil {
		return err
	}
	withdrawn := ErrTimedOut
	select {
	case <-p.done:
		return p.err
	case <-r.ctx.Done():
		withdrawn = ErrNotLeader
	case <-ctx.Done():
	}
	if r.queue.withdraw(p) {
		return withdrawn
	}
	return ErrUnknown
}

// propose packs whatever is waiting into an entry, each time the last one has
// been applied. It never waits to fill one: load makes them large by itself.
func (l *life) propose() {
	for l.ctx.Err() == nil {
		changed := l.changes.next()
		term := l.raft.CurrentTerm()
		if l.leads(term) && l.opened.Load() != term {
			l.open(term)
			continue
		}
		select {
		case request := <-l.handovers:
			request.done <- l.leads(term) && l.handOver(term, request.to)
			continue
		default:
		}
		if proposals := l.queue.take(); len(proposals) > 0 {
			began := time.Now()
			l.commit(term, proposals)
			l.queue.pace(time.Since(began))
			continue
		}
		select {
		case <-l.queue.wake:
		case <-changed:
		case <-l.ctx.Done():
		}
	}
	// The wake that this goroutine may have used up belongs to its successor.
	nudge(l.queue.wake)
}

// open applies an empty entry. A new leader's state may be behind until then.
func (l *life) open(term uint64) {
	if _, _, err := l.apply(&fsm.Entry{}); err != nil {
		wait.For(l.ctx, retryDelay)
	} else if l.leads(term) {
		l.opened.Store(term)
		l.changes.raise()
		l.config.Led()
		l.config.Logger.Info("leading", "term", term)
	}
}

func (l *life) commit(term uint64, proposals []*proposal) {
	entry := &fsm.Entry{Commands: make([][]byte, 0, len(proposals))}
	for _, p := range proposals {
		if p.command == nil {
			entry.Checkpoint = true
		} else {
			entry.Commands = append(entry.Commands, p.command)
		}
	}
	var results []any
	index, err := uint64(0), ErrNotLeader
	if l.opened.Load() == term {
		index, results, err = l.apply(entry)
	}
	if err == nil && l.queue.size() == 0 && l.leads(term) {
		l.announce(term, index)
	}
	for _, p := range proposals {
		if p.index, p.err = index, err; err == nil && p.command != nil {
			p.result, results = results[0], results[1:]
		}
		close(p.done)
	}
}

func (l *life) apply(entry *fsm.Entry) (index uint64, results []any, err error) {
	entry.Logic, entry.Time = l.config.Logic(), l.stamp()
	rand.Read(entry.Seed[:])
	future := l.raft.Apply(entry.Encode(), 0)
	switch err := future.Error(); {
	case errors.Is(err, raft.ErrNotLeader), errors.Is(err, raft.ErrLeadershipTransferInProgress):
		return 0, nil, ErrNotLeader
	case err != nil:
		return 0, nil, ErrUnknown
	}
	results, applied := future.Response().([]any)
	if !applied {
		return 0, nil, ErrUnknown
	}
	return future.Index(), results, nil
}
