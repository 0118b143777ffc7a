package client

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/synodsync/synod/protocol"
)

// Sync fills every slot that the server has stored, as of one moment. A space
// that is not manual does this when it opens.
func (p *Projections) Sync(ctx context.Context) error {
	if err := p.fetch(ctx, p.bound, nil); err != nil {
		return err
	}
	return p.catchUp(ctx)
}

// Reconcile syncs the marked slots. Concurrent calls share one request, which
// does not clear a mark that was set after it began.
func (p *Projections) Reconcile(ctx context.Context) error {
	return p.share(ctx, "reconcile", func(ctx context.Context) error { return p.fetch(ctx, p.Marked(), nil) })
}

// Read fills one slot by itself. Unlike a sync, it also gives the starting state
// of a capability that no command has stored yet, at revision 0.
func (p *Projections) Read(ctx context.Context, capability string) error {
	if !p.hasSlot(capability) {
		return refuse(CodeUnbound, "%q has no slot; add it to Options.Slots", capability)
	}
	s, asked := p.space, p.now()
	var read projection
	r := request{method: http.MethodGet, path: spacePath(s.name, "projections", capability), admit: s.admit}
	answer, err := s.client.fetch(ctx, r, s.client.config.Attempts, &read)
	if err != nil {
		return err
	}
	if read.Capability != capability {
		return refuse(CodeUnknownCapability, "the reply has %q instead of %q", read.Capability, capability)
	}
	u, err := p.check(read, 0)
	if err != nil {
		return err
	}
	p.apply(batch{id: "read-" + newID(), epoch: answer.epoch, updates: []update{u}, covers: []string{capability}, asked: asked})
	return p.catchUp(ctx)
}

// Load syncs, and then reads each slot that is still empty: all that a first screen needs.
func (p *Projections) Load(ctx context.Context) error {
	if err := p.Sync(ctx); err != nil {
		return fmt.Errorf("sync: %w", err)
	}
	for _, name := range p.bound {
		if _, filled := p.Get().Revisions[name]; !filled {
			if err := p.Read(ctx, name); err != nil {
				return fmt.Errorf("read %s: %w", name, err)
			}
		}
	}
	return nil
}

// share runs work once for all who ask under a key at the same time. A caller
// that gives up does not end it for the others.
func (p *Projections) share(ctx context.Context, key string, work func(context.Context) error) error {
	select {
	case result := <-p.flights.DoChan(key, func() (any, error) { return nil, work(p.space.life) }):
		return result.Err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// catchUp syncs the slots that are behind a revision known to exist. It waits
// for the own commands, whose replies will most likely bring that revision.
func (p *Projections) catchUp(ctx context.Context) error {
	p.mu.Lock()
	if p.inFlight > 0 || len(p.wanted) == 0 {
		p.mu.Unlock()
		return nil
	}
	due := p.wanted
	p.wanted = map[string]int64{}
	maps.DeleteFunc(due, func(name string, revision int64) bool { return revision <= p.slots.Revisions[name] })
	p.mu.Unlock()
	err := p.fetch(ctx, slices.Sorted(maps.Keys(due)), nil)
	if err != nil {
		for name, revision := range due {
			p.want(name, revision)
		}
	}
	return err
}

// fetch is a player sync.
func (p *Projections) fetch(ctx context.Context, capabilities, required []string) error {
	if len(capabilities) == 0 {
		return nil
	}
	body, err := encodeObject(map[string][]string{"capabilities": capabilities})
	if err != nil {
		return err
	}
	r, asked := p.request(protocol.PlayerSync, "", body), p.now()
	r.once = false
	answer, err := p.space.client.send(ctx, r, p.space.client.config.Attempts)
	if err != nil {
		return err
	}
	e, err := parseEnvelope(answer.body)
	if err != nil {
		return err
	}
	b := batch{id: "player-sync-" + newID(), epoch: answer.epoch, asked: asked}
	for _, entry := range e.Projections {
		b.covers = append(b.covers, entry.Capability)
	}
	stored := slices.DeleteFunc(e.Projections, func(entry projection) bool { return isInteger(entry.Revision, 0) })
	slices.SortFunc(stored, func(a, b projection) int { return strings.Compare(a.Capability, b.Capability) })
	if b.updates, err = p.validate(stored, required); err != nil {
		return err
	}
	p.apply(b)
	return nil
}
