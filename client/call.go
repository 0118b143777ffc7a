package client

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/protocol"
)

const commandPurchase = "shop/purchase"

// Policy is what the client must know of a command.
type Policy struct {
	// Required names the capabilities that its reply must carry.
	Required []string
	// NotIdempotent says that it runs each time that it is sent.
	NotIdempotent bool
}

// Reply is what a command returns. The state that it left is in the slots.
type Reply struct {
	MutationID string
	Replayed   bool
	// Result is for display.
	Result jsontext.Value
}

// CallOption adjusts one command or direct write.
type CallOption func(key *string)

// Key sets the idempotency key, to resume after an [UnknownOutcome]. The default is a new one.
func Key(key string) CallOption { return func(into *string) { *into = key } }

func keyOf(options []CallOption) (key string) {
	for _, option := range options {
		option(&key)
	}
	if key == "" {
		return newID()
	}
	return key
}

// Call runs a command now, with one request, and returns once the slots show its
// effect. An error is a refusal (*[protocol.Problem]), an *[UnknownOutcome] or an
// *[EnvelopeError]; after any other, the command has not run.
func (s *Space) Call(ctx context.Context, command string, intent any, options ...CallOption) (Reply, error) {
	c, err := s.projections.prepare(command, intent, options)
	if err != nil {
		return Reply{}, err
	}
	return s.projections.run(ctx, c)
}

type call struct {
	command, key string
	intent       jsontext.Value
	policy       Policy
	attempts     int
	// epoch, if set, is the only one in which the command may run.
	epoch int64
}

func (p *Projections) prepare(command string, intent any, options []CallOption) (call, error) {
	policy, declared := p.policies[command]
	if !declared {
		return call{}, fmt.Errorf("command %q is not declared in Options.Policies", command)
	}
	key := keyOf(options)
	if strings.ContainsFunc(key, unicode.IsControl) {
		return call{}, fmt.Errorf("the key %q cannot travel in a header", key)
	}
	body, err := encodeObject(intent)
	return call{command: command, key: key, intent: body, policy: policy, attempts: p.space.client.config.Attempts}, err
}

func (p *Projections) run(ctx context.Context, c call) (Reply, error) {
	if p.space.life.Err() != nil {
		return Reply{}, ErrClosed
	}
	ctx, cancel := p.space.during(ctx)
	defer cancel()
	p.mu.Lock()
	p.inFlight++
	p.mu.Unlock()
	reply, err := p.exchange(ctx, c)
	p.mu.Lock()
	p.inFlight--
	p.mu.Unlock()
	// What is still wanted stays so if this fails, and is no fault of the command's.
	if hasRun(err) || isVerdict(problemIn(err)) {
		_ = p.catchUp(ctx)
	}
	return reply, err
}

func (p *Projections) exchange(ctx context.Context, c call) (Reply, error) {
	if c.policy.NotIdempotent {
		c.key = ""
	}
	r := p.request(c.command, c.key, c.intent)
	if c.epoch != 0 {
		r.header.Set(protocol.HeaderEpoch, fmt.Sprint(c.epoch))
	}
	asked := p.now()
	answer, err := p.space.client.send(ctx, r, c.attempts)
	if err = outcome(answer, err, c.key); err != nil {
		if unknown, ok := errors.AsType[*UnknownOutcome](err); ok {
			unknown.CanSync = p.mark(c.policy.Required)
		}
		return Reply{}, err
	}
	e, err := parseEnvelope(answer.body)
	if err != nil {
		return Reply{}, err
	}
	reply := Reply{MutationID: e.MutationID, Replayed: e.Replayed, Result: e.Result}
	b := batch{id: e.MutationID, epoch: answer.epoch, asked: asked}
	// A replay is as old as the command's first run, so it clears no mark.
	if !e.Replayed {
		b.covers = c.policy.Required
	}
	if b.updates, err = p.validate(e.Projections, c.policy.Required); err == nil {
		p.apply(b)
	} else if Code(err) == CodeIncomplete && c.command == commandPurchase {
		err = p.completePurchase(ctx, c, err)
	}
	if err != nil {
		return Reply{}, err
	}
	return reply, nil
}

// completePurchase fetches what a purchase's reply lacked, since the player has paid.
func (p *Projections) completePurchase(ctx context.Context, c call, incomplete error) error {
	err := p.share(ctx, "purchase "+c.key, func(ctx context.Context) error {
		p.mark(c.policy.Required)
		return p.fetch(ctx, c.policy.Required, c.policy.Required)
	})
	if err != nil {
		return errors.Join(incomplete, err)
	}
	return nil
}

func (p *Projections) request(command, key string, body jsontext.Value) request {
	r := commandRequest(p.space.name, command, key, body)
	r.header.Set(protocol.HeaderCapabilities, strings.Join(p.known, ","))
	r.admit = p.space.admit
	return r
}
