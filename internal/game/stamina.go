package game

import "github.com/synodsync/synod/internal/engine"

// staminaRules is zero in a game without stamina.
type staminaRules struct {
	max, periodMillis int64
	refillable        bool
	refillCost        tally
}

func (s *stamina) full() bool { return s.Current >= s.Max }

// set changes the points and the maximum. The wait for a point begins when
// stamina stops being full, and is otherwise left running.
func (s *stamina) set(current, maximum, now int64) {
	if s.full() {
		s.Since = now
	}
	if s.Current, s.Max = current, maximum; s.full() {
		s.Since = 0
	}
}

// advance takes up the catalog's rules, and counts by them the time that has
// not been counted yet.
func (s *stamina) advance(rules staminaRules, now int64) {
	current := s.Current
	if s.Max == 0 {
		// The player is new to stamina, and starts full.
		current = max(current, rules.max)
	}
	s.PeriodMillis = rules.periodMillis
	s.set(current, rules.max, now)
	if s.full() || now <= s.Since {
		return
	}
	points := (now - s.Since) / s.PeriodMillis
	s.Since += points * s.PeriodMillis
	s.set(min(s.Current+points, s.Max), s.Max, now)
}

func refreshStamina(c *catalog, stored engine.Document, now int64) engine.Document {
	var before stamina
	if _, err := before.UnmarshalMsg(encodedRow(stored)); err != nil {
		return stored
	}
	after := before
	if after.advance(c.stamina, now); after == before || !intact(stored) {
		return stored
	}
	return encode(new(after))
}

func (t *turn) spendStamina(points int64) error {
	s := edit[stamina](t)
	if s.Current < points {
		return engine.Refuse(codeInsufficientStamina, "this takes %d stamina, and the player has %d", points, s.Current)
	}
	s.set(s.Current-points, s.Max, t.tx.Now())
	return nil
}

func (t *turn) refundStamina(points int64) error {
	s := edit[stamina](t)
	if sum(s.Current, points) > maxAmount {
		return tooLarge("stamina")
	}
	s.set(s.Current+points, s.Max, t.tx.Now())
	return nil
}

type refillIntent struct {
	ExpectedCost amounts[amount] `json:"expected_cost,omitzero"`
}

func (t *turn) refill(intent *refillIntent) (text, error) {
	rules, s := t.catalog.stamina, edit[stamina](t)
	switch {
	case s.full():
		return nil, engine.Refuse(codeStaminaFull, "stamina is full")
	case !rules.refillable:
		return nil, engine.Refuse(codeRefillNotOffered, "the catalog has no cost for a refill")
	}
	s.set(s.Max, s.Max, t.tx.Now())
	return object().receipt(rules.refillCost, outcome{}).raw("}"), t.pay(rules.refillCost, intent.ExpectedCost)
}
