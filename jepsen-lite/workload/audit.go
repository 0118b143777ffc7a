package workload

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/jepsen-lite/history"
	"github.com/synodsync/synod/protocol"
)

// Finish lets the writers settle what they have begun, waits for the followers to
// catch up by themselves, reads every feed from every node, and records each
// space's final state. Its error says what was not done when the context ended.
func (l *Load) Finish(ctx context.Context) error {
	l.finishing.Store(true)
	keep := context.AfterFunc(ctx, l.cancel)
	l.writing.Wait()
	if !keep() {
		return errors.New("a client got no verdict on a write that it kept sending")
	}
	spaces := map[string]*history.Space{}
	for _, name := range l.spaces() {
		// A write whose client gave up on it may still land, and spoil a reading.
		if err := testcluster.Until(ctx, func() (err error) {
			spaces[name], err = l.audit(ctx, name)
			return err
		}); err != nil {
			return fmt.Errorf("space %s: %w", name, err)
		}
	}
	l.Recorder.Edit(func(h *history.History) { h.Spaces = spaces })
	return l.judgeReplicas(ctx)
}

func (l *Load) audit(ctx context.Context, name string) (*history.Space, error) {
	node := l.Targets()[0]
	space, err := l.readSpace(ctx, node, name)
	if err != nil {
		return nil, err
	}
	for _, target := range l.Targets() {
		if err := l.readReplica(ctx, target, name, space); err != nil {
			return nil, err
		}
	}
	for _, f := range l.followers {
		if f.space == name {
			if err := testcluster.Until(ctx, func() error { return f.reached(space.Head) }); err != nil {
				return nil, err
			}
		}
	}
	page, err := l.user.Pull(ctx, node, name, "")
	if err == nil && page.Through != space.Head {
		err = fmt.Errorf("it went from commit %d to %d with no writer left", space.Head, page.Through)
	}
	return space, err
}

func (f *follower) reached(head int64) error {
	if through := f.through.Load(); through < head && !f.lost.Load() {
		return fmt.Errorf("%s has got to commit %d of %d", f.name, through, head)
	}
	return nil
}

// readReplica follows the whole feed on one node, from its own replica if it has one.
func (l *Load) readReplica(ctx context.Context, node int, name string, space *history.Space) error {
	f := l.newFollower(fmt.Sprintf("auditor%d", l.clients), name, askingStale)
	f.node, f.pinned, f.patience, f.limit = node, true, patient, protocol.DefaultPageLimit
	if !space.Pruned {
		f.cursor = "0"
	}
	return testcluster.Until(ctx, func() error {
		f.pull(ctx)
		return f.reached(space.Head)
	})
}

func (l *Load) readSpace(ctx context.Context, node int, name string) (*history.Space, error) {
	whole := fmt.Sprintf("?limit=%d", protocol.MaxPageLimit)
	page, err := testcluster.Call[protocol.Page](ctx, l.user, node, testcluster.Request{Path: testcluster.SpacePath(name, "pull") + whole})
	if err != nil {
		return nil, err
	}
	space := &history.Space{Head: page.Through, Records: page.Records, Pruned: name == l.counters}
	if !space.Pruned {
		if space.Commits, err = l.user.Commits(ctx, node, name); err != nil {
			return nil, err
		}
	}
	for query := ""; ; {
		listing, err := testcluster.Call[protocol.Groups](ctx, l.user, node, testcluster.Request{Path: testcluster.SpacePath(name, "conflicts") + query})
		if err != nil {
			return nil, err
		}
		if space.Groups, query = append(space.Groups, listing.Groups...), "?after="+url.QueryEscape(listing.Next); listing.Next == "" {
			break
		}
	}
	envelope, err := testcluster.Call[protocol.Envelope](ctx, l.user, node, playerSync(name))
	space.Projections = envelope.Projections
	return space, err
}
