package client

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/singleflight"

	"github.com/synodsync/synod/protocol"
)

const maxOpaqueSlots = 64

// Slots is the state of all slots at one moment. It is shared, and must not be changed.
type Slots struct {
	// Revisions and Snapshots have an entry for each slot that is filled, typed or opaque.
	Revisions map[string]int64
	Snapshots map[string]jsontext.Value

	// The game's slots are nil while empty.
	Characters  *Characters
	Economy     *Economy
	Engagement  *Engagement
	Inventory   *Inventory
	Mail        *Mail
	Missions    *Missions
	Pity        *Pity
	Progression *Progression
	Rewards     *Rewards
	Stamina     *Stamina
}

// Applied is the projectionApplied event: what became of each capability in a valid reply.
type Applied struct {
	// ID is the command's mutation id, or "player-sync-" and a UUID.
	ID string
	// Unbound names those that are listed, but have no slot.
	Applied, Stale, Unbound []string
}

// Projections holds the capabilities that the app shows. They come only from the
// server's snapshots, and are kept in memory.
type Projections struct {
	space     *Space
	bound     []string
	known     []string
	policies  map[string]Policy
	typed     map[string]slotDecoder
	maxBytes  int
	flights   singleflight.Group
	publisher publisher

	mu    sync.Mutex
	slots Slots
	epoch int64
	// clock orders marks and requests. marks holds the time of each slot's last mark.
	clock int64
	marks map[string]int64
	// wanted holds the revisions that are known to exist.
	wanted      map[string]int64
	inFlight    int
	subscribers listeners[Slots]
	observers   listeners[Applied]
}

func newProjections(s *Space) (*Projections, error) {
	p := &Projections{
		space: s, bound: sortedSet(s.options.Slots), policies: gamePolicies(), typed: slotDecoders(),
		maxBytes: cmp.Or(s.options.MaxSlotBytes, protocol.MaxRecordBytes+64),
		marks:    map[string]int64{}, wanted: map[string]int64{},
	}
	maps.Copy(p.policies, s.options.Policies)
	known := slices.Concat(p.bound, s.options.Listed)
	for _, policy := range p.policies {
		known = append(known, policy.Required...)
	}
	p.known = sortedSet(known)
	opaque := slices.DeleteFunc(slices.Clone(p.bound), func(name string) bool { return p.typed[name] != nil })
	if len(opaque) > maxOpaqueSlots {
		return nil, fmt.Errorf("%d opaque slots are more than the limit of %d", len(opaque), maxOpaqueSlots)
	}
	return p, nil
}

func sortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

func (p *Projections) hasSlot(name string) bool { return slices.Contains(p.bound, name) }

// Get returns the slots as they are now.
func (p *Projections) Get() Slots {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.slots
}

// Subscribe calls notify once for each later batch that changes a slot.
func (p *Projections) Subscribe(notify func(Slots)) (cancel func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	_, cancel = p.subscribers.add(&p.mu, notify)
	return cancel
}

// OnApplied calls notify for each valid batch, whether or not it changed a slot.
func (p *Projections) OnApplied(notify func(Applied)) (cancel func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	_, cancel = p.observers.add(&p.mu, notify)
	return cancel
}

// Marked names the slots that may lack the effect of a command of unknown outcome.
func (p *Projections) Marked() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Sorted(maps.Keys(p.marks))
}

// mark reports whether any of the capabilities has a slot.
func (p *Projections) mark(capabilities []string) (marked bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clock++
	for _, name := range capabilities {
		if p.hasSlot(name) {
			p.marks[name], marked = p.clock, true
		}
	}
	return marked
}

func (p *Projections) now() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.clock
}

// batch is a valid reply.
type batch struct {
	id      string
	epoch   int64
	updates []update
	// It shows the capabilities in covers as of some moment after asked.
	covers []string
	asked  int64
}

func (p *Projections) apply(b batch) {
	defer p.publisher.drain()
	p.mu.Lock()
	defer p.mu.Unlock()
	changed := p.enter(b.epoch)
	past := b.epoch < p.epoch
	next, event := p.slots, Applied{ID: b.id}
	next.Revisions, next.Snapshots = map[string]int64{}, map[string]jsontext.Value{}
	maps.Copy(next.Revisions, p.slots.Revisions)
	maps.Copy(next.Snapshots, p.slots.Snapshots)
	for _, u := range b.updates {
		switch held, filled := next.Revisions[u.capability]; {
		case !p.hasSlot(u.capability):
			event.Unbound = append(event.Unbound, u.capability)
		case past || filled && u.revision <= held:
			event.Stale = append(event.Stale, u.capability)
		default:
			event.Applied, changed = append(event.Applied, u.capability), true
			next.Revisions[u.capability], next.Snapshots[u.capability] = u.revision, u.snapshot
			if u.fill != nil {
				u.fill(&next)
			}
		}
	}
	for _, name := range b.covers {
		if !past && p.marks[name] <= b.asked {
			delete(p.marks, name)
		}
	}
	if changed {
		p.slots = next
		p.subscribers.post(&p.publisher, next)
	}
	p.observers.post(&p.publisher, event)
}

// enter empties the slots if the epoch is a later one, and reports whether any was filled.
func (p *Projections) enter(epoch int64) (emptied bool) {
	if p.epoch != 0 && epoch > p.epoch {
		emptied, p.slots = len(p.slots.Revisions) > 0, Slots{}
		p.wantAll()
	}
	p.epoch = max(p.epoch, epoch)
	return emptied
}

func (p *Projections) wantAll() {
	for _, name := range p.bound {
		p.wanted[name] = math.MaxInt64
	}
}

func (p *Projections) want(capability string, revision int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.hasSlot(capability) {
		p.wanted[capability] = max(p.wanted[capability], revision)
	}
}

// restart has every slot synced at the next chance.
func (p *Projections) restart(epoch int64) {
	defer p.publisher.drain()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.enter(epoch) {
		p.subscribers.post(&p.publisher, p.slots)
	}
	p.wantAll()
}

// empty drops what the actor may no longer see.
func (p *Projections) empty() {
	defer p.publisher.drain()
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.slots.Revisions) > 0 {
		p.slots = Slots{}
		p.subscribers.post(&p.publisher, p.slots)
		p.wantAll()
	}
}
