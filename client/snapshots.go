package client

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// GameSlots names the game's ten capabilities, for [Options.Slots].
func GameSlots() []string { return slices.Sorted(maps.Keys(slotDecoders())) }

// Cost is an amount for each currency.
type Cost map[string]int64

// Bundle is what a player is given.
type Bundle struct {
	Currencies map[string]int64 `json:"currencies,omitempty"`
	Items      map[string]int64 `json:"items,omitempty"`
	Characters []string         `json:"characters,omitempty"`
}

// Economy is the wallet.
type Economy struct {
	Balances []struct {
		Currency string `json:"currency"`
		Amount   int64  `json:"amount"`
	} `json:"balances"`
}

// Balance returns the amount of one currency.
func (e *Economy) Balance(currency string) int64 {
	for _, balance := range e.Balances {
		if balance.Currency == currency {
			return balance.Amount
		}
	}
	return 0
}

// Inventory holds the items that the player has any of.
type Inventory struct {
	Items []struct {
		Item  string `json:"item"`
		Count int64  `json:"count"`
	} `json:"items"`
}

// Stamina is as of the last command or sync. NextAt is nil when it is full.
type Stamina struct {
	Current int64      `json:"current"`
	Max     int64      `json:"max"`
	NextAt  *time.Time `json:"next_at"`
}

// Characters holds the player's characters, with the XP not yet spent.
type Characters struct {
	Characters []struct {
		Character string `json:"character"`
		Level     int64  `json:"level"`
		XP        int64  `json:"xp"`
	} `json:"characters"`
}

// Progression holds the totals that rewards are earned by.
type Progression struct {
	TotalXP      int64 `json:"total_xp"`
	LevelsGained int64 `json:"levels_gained"`
	Stars        int64 `json:"stars"`
}

// Missions holds the current run, if any, and the missions cleared.
type Missions struct {
	Run *struct {
		Run       string    `json:"run"`
		Mission   string    `json:"mission"`
		State     string    `json:"state"`
		ExpiresAt time.Time `json:"expires_at"`
		Drops     *Bundle   `json:"drops"`
	} `json:"run"`
	Cleared []struct {
		Mission string `json:"mission"`
		Stars   int64  `json:"stars"`
		Clears  int64  `json:"clears"`
	} `json:"cleared"`
}

// Mail is the mailbox.
type Mail struct {
	Messages []struct {
		ID      string `json:"id"`
		Subject string `json:"subject"`
		Grant   Bundle `json:"grant"`
	} `json:"messages"`
}

// Pity counts each banner's draws since its last rare one.
type Pity struct {
	Banners []struct {
		Banner string `json:"banner"`
		Count  int64  `json:"count"`
	} `json:"banners"`
}

// Rewards holds what has been claimed and bought.
type Rewards struct {
	Claimed   []string `json:"claimed"`
	Purchases []struct {
		Offer string `json:"offer"`
		Count int64  `json:"count"`
	} `json:"purchases"`
}

// Engagement holds check-ins and tracked events.
type Engagement struct {
	Streak      int64      `json:"streak"`
	LastCheckIn *time.Time `json:"last_check_in"`
	Events      []struct {
		Event string `json:"event"`
		Count int64  `json:"count"`
	} `json:"events"`
}

// slotDecoder checks a snapshot, given also as its members, and returns what puts it in its slot.
type slotDecoder func(snapshot jsontext.Value, members map[string]jsontext.Value) (fill func(*Slots), err error)

func slotDecoders() map[string]slotDecoder {
	return map[string]slotDecoder{
		"characters":  typed(func(s *Slots, v *Characters) { s.Characters = v }, "characters"),
		"economy":     typed(func(s *Slots, v *Economy) { s.Economy = v }, "balances"),
		"engagement":  typed(func(s *Slots, v *Engagement) { s.Engagement = v }, "streak", "events"),
		"inventory":   typed(func(s *Slots, v *Inventory) { s.Inventory = v }, "items"),
		"mail":        typed(func(s *Slots, v *Mail) { s.Mail = v }, "messages"),
		"missions":    typed(func(s *Slots, v *Missions) { s.Missions = v }, "cleared"),
		"pity":        typed(func(s *Slots, v *Pity) { s.Pity = v }, "banners"),
		"progression": typed(func(s *Slots, v *Progression) { s.Progression = v }, "total_xp", "levels_gained", "stars"),
		"rewards":     typed(func(s *Slots, v *Rewards) { s.Rewards = v }, "claimed", "purchases"),
		"stamina":     typed(func(s *Slots, v *Stamina) { s.Stamina = v }, "current", "max"),
	}
}

func typed[T any](set func(*Slots, *T), required ...string) slotDecoder {
	return func(snapshot jsontext.Value, members map[string]jsontext.Value) (func(*Slots), error) {
		for _, name := range required {
			if member := members[name]; member == nil || member.Kind() == 'n' {
				return nil, fmt.Errorf("it lacks %q", name)
			}
		}
		value := new(T)
		return func(s *Slots) { set(s, value) }, json.Unmarshal(snapshot, value)
	}
}
