package game

import "github.com/synodsync/synod/internal/engine"

// Unix time has no leap seconds, so every UTC day is dayMillis long.
const (
	secondMillis = 1000
	dayMillis    = 24 * 60 * 60 * secondMillis
)

func (t *turn) checkIn(*struct{}) (text, error) {
	e, now := edit[engagement](t), t.tx.Now()
	switch days := now/dayMillis - e.LastCheckIn/dayMillis; {
	case e.Streak == 0 || days > 1:
		e.Streak = 1
	case days == 1:
		e.Streak++
	default:
		return nil, engine.Refuse(codeAlreadyCheckedIn, "the player has checked in on this UTC day already")
	}
	e.LastCheckIn = now

	var gift bundle
	if cycle := t.catalog.checkIn; len(cycle) > 0 {
		gift = cycle[(e.Streak-1)%int64(len(cycle))]
	}
	o, err := t.grant(gift)
	return object().outcome(o).raw("}"), err
}

type trackIntent struct {
	Event id `json:"event"`
}

func (t *turn) track(intent *trackIntent) (text, error) {
	name := string(intent.Event)
	if !t.catalog.events[name] {
		return nil, engine.Refuse(codeUnknownEvent, "the catalog has no event %s", name)
	}
	edit[engagement](t).Events.add(name, 1)
	return text("{}"), nil
}
