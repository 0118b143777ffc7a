package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"
)

// steadyAfter is how long a connection must last for earlier failures to be forgotten.
const steadyAfter = 5 * time.Second

// relistEvery is how long another device's conflict may go unlisted under views.
const relistEvery = 15 * time.Second

var errReplaced = errors.New("the local copy was replaced")

// stayInSync runs until the space is closed. Whatever ends the live phase, the
// next sync meets it again, and knows what to do about it.
func (s *Space) stayInSync() {
	followers := map[string]*follower{}
	for view := range newMirror(s.options.Views).Feeds {
		followers[view] = &follower{client: s.client, space: s.name, view: view, admit: s.admit}
	}
	s.projections.restart(0)
	for failures := 0; ; failures++ {
		err := s.Sync(s.life)
		if err == nil {
			began := time.Now()
			var sent bool
			if sent, err = s.live(followers); sent || time.Since(began) > steadyAfter {
				failures = 0
			}
			// The server answered a moment ago, so the wait is kept short.
			failures = min(failures, 4)
		}
		if !sleep(s.life, backoff(failures, err)) {
			return
		}
	}
}

// live follows every view and sends each write as it is made, until something
// fails. It reports whether anything was sent.
func (s *Space) live(followers map[string]*follower) (sent bool, err error) {
	group, ctx := errgroup.WithContext(s.life)
	s.mu.Lock()
	resets := s.resets
	for view, f := range followers {
		f.cursor = s.mirror.Feeds[view].Cursor
		f.take = func(body []byte) (string, error) { return s.takeLive(ctx, view, resets, body) }
		group.Go(func() error { return f.run(ctx) })
	}
	s.mu.Unlock()
	group.Go(func() error {
		for {
			// The turn is given up between pushes, so that pages get in.
			for s.front() != nil {
				if err := s.inTurn(ctx, s.sendLive); err != nil {
					return err
				}
				sent = true
			}
			select {
			case <-s.wake:
			case <-ctx.Done():
				return ctx.Err()
			}
			if err := s.inTurn(ctx, s.resumeJournal); err != nil {
				return err
			}
		}
	})
	if len(s.options.Views) > 0 {
		group.Go(func() error { return s.watchConflicts(ctx) })
	}
	err = group.Wait()
	return sent, err
}

func (s *Space) watchConflicts(ctx context.Context) error {
	for sleep(ctx, relistEvery) {
		s.suspectConflicts()
		if err := s.inTurn(ctx, s.relist); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// sendLive also pulls if there are views, whose streams may never tell of the write.
func (s *Space) sendLive(ctx context.Context) error {
	if err := s.sendNext(ctx); err != nil || len(s.options.Views) == 0 {
		return err
	}
	return s.pull(ctx)
}

func (s *Space) takeLive(ctx context.Context, view string, resets int, body []byte) (cursor string, err error) {
	p := new(page)
	if err := json.Unmarshal(body, p); err != nil {
		return "", fmt.Errorf("read a page: %w", err)
	}
	if p.Cursor == "" {
		return "", errNoCursor
	}
	err = s.inTurn(ctx, func(ctx context.Context) error {
		err := s.change(func() error {
			if s.resets != resets {
				return errReplaced
			}
			s.takePage(view, p)
			return nil
		})
		if err != nil {
			return err
		}
		return s.relist(ctx)
	})
	if err != nil {
		return "", err
	}
	return p.Cursor, s.projections.catchUp(ctx)
}
