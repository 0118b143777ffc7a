package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/synodsync/synod/protocol"
)

// InMemory, as the path of a store, keeps everything in memory: unsent writes end with the program.
const InMemory = ":memory:"

// Options adjusts a space. The zero value syncs all of it, live.
type Options struct {
	// Views narrows the local copy to the records in any of these views.
	Views []View
	// Manual turns off background syncing, and leaves it to [Space.Sync].
	Manual bool
	// Rebase, if set, is asked for new operations when a write conflicts with the
	// server's current record. Otherwise the server keeps both values as a conflict.
	Rebase func(write Write, current Record) []protocol.Operation
	// OnResult, if set, is told the server's final result for each write.
	OnResult func(Write, protocol.Result)

	// Slots names the capabilities that the app shows. See [GameSlots].
	Slots []string
	// Listed names capabilities that the app knows, but has no slot for.
	Listed []string
	// Policies declares the app's own commands. The game's are built in.
	Policies map[string]Policy
	// MaxSlotBytes bounds the snapshot of an opaque slot (1 MiB, and a little for its revision).
	MaxSlotBytes int
	// KeyLifetime is the app's retention.keys (90 days). An older key is never resent.
	KeyLifetime time.Duration
}

// Space is the local copy of a space, with the writes that the server has not seen yet.
type Space struct {
	client      *Client
	name        string
	options     Options
	store       *store
	projections *Projections
	publisher   publisher

	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup
	wake    chan struct{}

	// turn is held by whoever talks to the server about records. It guards the next two.
	turn      chan struct{}
	greeted   bool
	pushLimit int

	mu     sync.Mutex
	closed bool
	meta   meta
	mirror *mirror
	outbox outbox
	lost   map[recordKey]Record
	// resets counts the times that the mirror was replaced, which outdates pages on their way.
	resets int
	audience
}

// meta is what a store knows besides records and writes.
type meta struct {
	Space   string `json:"space"`
	Replica string `json:"replica"`
	Actor   string `json:"actor,omitzero"`
	Epoch   int64  `json:"epoch,omitzero"`
	// Acknowledged is the highest sequence that the server is known to have processed.
	Acknowledged int64 `json:"acknowledged,omitzero"`
}

// Open opens a space from its store, a file that is made if need be. It needs no
// network. A store serves one space, one actor and one process at a time.
func (c *Client) Open(space, path string, options ...Options) (*Space, error) {
	if err := protocol.CheckID(space); err != nil {
		return nil, fmt.Errorf("the space's name %w", err)
	}
	if len(options) > 1 {
		return nil, errors.New("a space takes one Options at most")
	}
	s := &Space{
		client: c, name: space, wake: make(chan struct{}, 1), turn: make(chan struct{}, 1),
		pushLimit: protocol.MaxPushMutations, lost: map[recordKey]Record{},
		meta: meta{Space: space, Replica: newID()}, outbox: newOutbox(), audience: newAudience(),
	}
	if len(options) == 1 {
		s.options = options[0]
	}
	s.options.KeyLifetime = cmp.Or(s.options.KeyLifetime, 90*24*time.Hour)
	s.mirror = newMirror(s.options.Views)
	var err error
	if s.projections, err = newProjections(s); err != nil {
		return nil, err
	}
	if s.store, err = openStore(path); err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	if err := s.load(); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), s.store.close())
	}
	s.life, s.end = context.WithCancel(context.Background())
	if !s.options.Manual {
		s.running.Go(s.stayInSync)
	}
	return s, nil
}

// Close stops syncing and closes the store. Unsent writes wait there for the next
// Open; call [Space.Sync] first to send them now.
func (s *Space) Close() error {
	s.end()
	s.running.Wait()
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	return errors.Join(s.store.flush(&s.mu), s.store.close())
}

// Projections returns the space's slots.
func (s *Space) Projections() *Projections { return s.projections }

// change runs edit as one transaction, returns once that is durable, and tells
// the subscribers. If edit fails, it must not have changed anything.
func (s *Space) change(edit func() error) error {
	s.mu.Lock()
	err := s.store.failure
	if s.closed {
		err = ErrClosed
	}
	if err == nil {
		err = edit()
		s.announce()
	}
	s.mu.Unlock()
	if err == nil {
		err = s.store.flush(&s.mu)
	}
	s.publisher.drain()
	return err
}

// apply is change for an edit that cannot fail.
func (s *Space) apply(edit func()) error {
	return s.change(func() error { edit(); return nil })
}

// admit binds a new store to the token's actor, and refuses any other.
func (s *Space) admit(token string) error {
	actor, err := actorOf(token)
	if err != nil {
		return err
	}
	s.mu.Lock()
	owner := s.meta.Actor
	s.mu.Unlock()
	if owner == actor {
		return nil
	}
	return s.change(func() error {
		if s.meta.Actor != "" && s.meta.Actor != actor {
			return &wrongActor{owner: s.meta.Actor, actor: actor}
		}
		s.meta.Actor = actor
		s.saveMeta()
		return nil
	})
}

// during returns a context that also ends when the space is closed.
func (s *Space) during(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(s.life, cancel)
	return ctx, func() { stop(); cancel() }
}

func newID() string { return uuid.Must(uuid.NewV7()).String() }
