package client

import (
	"context"

	"github.com/go-json-experiment/json"
)

func gamePolicies() map[string]Policy {
	only := func(names ...string) Policy { return Policy{Required: names} }
	grants := func(more ...string) Policy {
		return Policy{Required: sortedSet(append(more, "characters", "economy", "inventory", "mail"))}
	}
	return map[string]Policy{
		commandPurchase:       grants("rewards"),
		"summon/pull":         grants("pity"),
		"stamina/refill":      only("economy", "stamina"),
		"mission/admit":       only("missions", "stamina"),
		"mission/activate":    only("missions"),
		"mission/complete":    grants("missions", "progression"),
		"mission/cancel":      only("missions", "stamina"),
		"player/level_up":     only("characters", "economy", "inventory", "progression"),
		"mail/claim":          grants(),
		"rewards/claim":       grants("rewards"),
		"engagement/check_in": grants("engagement"),
		"engagement/track":    {Required: []string{"engagement"}, NotIdempotent: true},
		"player/grant":        grants(),
		"mail/send":           only("mail"),
	}
}

// Game has a method for each of the game's commands. What they return is for
// display, and the player's state is in the slots. A price is the total that the
// player was shown: any other is refused with price_changed. Nil accepts any.
type Game struct{ space *Space }

// Game returns the game's commands. The space needs [GameSlots].
func (s *Space) Game() Game { return Game{s} }

// Payout is what a command gave: to the player, and by mail for want of room.
type Payout struct {
	Granted Bundle `json:"granted"`
	Mailed  Bundle `json:"mailed"`
}

// Receipt is what a command cost and gave.
type Receipt struct {
	Spent Cost `json:"spent"`
	Payout
}

// Sale is the result of a purchase or a refill.
type Sale struct {
	Receipt Receipt `json:"receipt"`
}

// Summons is the result of a pull from a banner.
type Summons struct {
	Receipt Receipt `json:"receipt"`
	Draws   []struct {
		Grant Bundle `json:"grant"`
		Rare  bool   `json:"rare"`
	} `json:"draws"`
}

// Completion is the result of a mission.
type Completion struct {
	Payout
	Stars int64 `json:"stars"`
}

// LevelUp is the result of a level-up.
type LevelUp struct {
	Receipt      Receipt `json:"receipt"`
	LevelsGained int64   `json:"levels_gained"`
}

// Outcome is how a mission ended.
type Outcome string

// The outcomes of a mission.
const (
	Win  Outcome = "win"
	Loss Outcome = "loss"
)

type intent map[string]any

func (i intent) at(price Cost) intent {
	if price != nil {
		i["expected_cost"] = price
	}
	return i
}

func resultOf[T any](reply Reply, err error) (result T, _ error) {
	if err == nil && reply.Result != nil {
		// The command has run, so an odd result must not read as its failure.
		_ = json.Unmarshal(reply.Result, &result)
	}
	return result, err
}

// Purchase buys from the shop.
func (g Game) Purchase(ctx context.Context, offer string, quantity int64, price Cost, options ...CallOption) (Sale, error) {
	return resultOf[Sale](g.space.Call(ctx, commandPurchase, intent{"offer": offer, "quantity": quantity}.at(price), options...))
}

// Summon draws from a banner.
func (g Game) Summon(ctx context.Context, banner string, count int64, price Cost, options ...CallOption) (Summons, error) {
	return resultOf[Summons](g.space.Call(ctx, "summon/pull", intent{"banner": banner, "count": count}.at(price), options...))
}

// RefillStamina buys stamina up to the maximum.
func (g Game) RefillStamina(ctx context.Context, price Cost, options ...CallOption) (Sale, error) {
	return resultOf[Sale](g.space.Call(ctx, "stamina/refill", intent{}.at(price), options...))
}

// AdmitMission spends a mission's stamina, and returns the id of the run.
func (g Game) AdmitMission(ctx context.Context, mission string, options ...CallOption) (run string, err error) {
	result, err := resultOf[struct {
		Run string `json:"run"`
	}](g.space.Call(ctx, "mission/admit", intent{"mission": mission}, options...))
	return result.Run, err
}

// ActivateMission starts an admitted run.
func (g Game) ActivateMission(ctx context.Context, run string, options ...CallOption) error {
	_, err := g.space.Call(ctx, "mission/activate", intent{"run": run}, options...)
	return err
}

// CompleteMission settles an active run. The server scores the metrics.
func (g Game) CompleteMission(ctx context.Context, run string, outcome Outcome, metrics map[string]float64, options ...CallOption) (Completion, error) {
	return resultOf[Completion](g.space.Call(ctx, "mission/complete", intent{"run": run, "outcome": outcome, "metrics": metrics}, options...))
}

// CancelMission ends a run, and reports whether its stamina came back.
func (g Game) CancelMission(ctx context.Context, run string, options ...CallOption) (refunded bool, err error) {
	result, err := resultOf[struct {
		Refunded bool `json:"refunded"`
	}](g.space.Call(ctx, "mission/cancel", intent{"run": run}, options...))
	return result.Refunded, err
}

// LevelUp spends items on a character. The request is stored until it is
// answered, and a lost reply or a restart has it resent under the same key.
func (g Game) LevelUp(ctx context.Context, character string, items map[string]int64, price Cost, options ...CallOption) (LevelUp, error) {
	return resultOf[LevelUp](g.space.callJournaled(ctx, "player/level_up", intent{"character": character, "items": items}.at(price), options))
}

// ClaimMail takes what fits from a message.
func (g Game) ClaimMail(ctx context.Context, id string, options ...CallOption) (Payout, error) {
	return resultOf[Payout](g.space.Call(ctx, "mail/claim", intent{"id": id}, options...))
}

// ClaimReward takes a reward that has been earned.
func (g Game) ClaimReward(ctx context.Context, reward string, options ...CallOption) (Payout, error) {
	return resultOf[Payout](g.space.Call(ctx, "rewards/claim", intent{"reward": reward}, options...))
}

// CheckIn takes the day's bundle.
func (g Game) CheckIn(ctx context.Context, options ...CallOption) (Payout, error) {
	return resultOf[Payout](g.space.Call(ctx, "engagement/check_in", nil, options...))
}

// Track counts an event. It is not idempotent, and so is never resent once it may have arrived.
func (g Game) Track(ctx context.Context, event string) error {
	_, err := g.space.Call(ctx, "engagement/track", intent{"event": event})
	return err
}

// Grant gives a bundle, once for a reference unless that is empty. It needs the role server.
func (g Game) Grant(ctx context.Context, grant Bundle, reference string, options ...CallOption) (Payout, error) {
	body := intent{"grant": grant}
	if reference != "" {
		body["reference"] = reference
	}
	return resultOf[Payout](g.space.Call(ctx, "player/grant", body, options...))
}

// SendMail mails a bundle, and returns the message's id. It needs the role server.
func (g Game) SendMail(ctx context.Context, subject string, grant Bundle, options ...CallOption) (id string, err error) {
	result, err := resultOf[struct {
		ID string `json:"id"`
	}](g.space.Call(ctx, "mail/send", intent{"subject": subject, "grant": grant}, options...))
	return result.ID, err
}
