package game

import "github.com/synodsync/synod/internal/engine"

type mission struct {
	// after is the mission that must be cleared first, if any.
	after         string
	expiresMillis int64
	drops         []drop
	terms         terms
}

// certain is the chance of a drop that never fails: a chance is a percentage
// with percentPlaces decimal places.
const (
	percentPlaces = 4
	certain       = 1_000_000
)

type drop struct {
	chance int64
	grant  bundle
}

func (m *mission) roll(tx *engine.Tx) (drops bundle) {
	for _, drop := range m.drops {
		if tx.Random(certain) < drop.chance {
			drops.addAll(drop.grant, 1)
		}
	}
	return drops
}

func (r *run) state() string {
	if r.Active {
		return "active"
	}
	return "admitted"
}

func (r *run) expired(now int64) bool { return now >= r.ExpiresAt }

type admitIntent struct {
	Mission id `json:"mission"`
}

func (t *turn) admit(intent *admitIntent) (text, error) {
	if err := t.checkMailbox(); err != nil {
		return nil, err
	}
	name, now := string(intent.Mission), t.tx.Now()
	mission, m := t.catalog.missions[name], edit[missions](t)
	switch {
	case mission == nil:
		return nil, engine.Refuse(codeUnknownMission, "the catalog has no mission %s", name)
	case mission.after != "" && !m.hasCleared(mission.after):
		return nil, engine.Refuse(codeMissionLocked, "%s opens once %s is cleared", name, mission.after)
	case m.Run != nil && !m.Run.expired(now):
		return nil, engine.Refuse(codeRunInProgress, "run %s must end first", m.Run.ID)
	}
	if err := t.spendStamina(mission.terms.Stamina); err != nil {
		return nil, err
	}
	m.Run = &run{ID: t.tx.NewID(), Mission: name, ExpiresAt: now + mission.expiresMillis, Terms: mission.terms, Drops: mission.roll(t.tx)}
	return object().key("run").name(m.Run.ID).raw("}"), nil
}

type runIntent struct {
	Run id `json:"run"`
}

func (t *turn) activate(intent *runIntent) (text, error) {
	r, err := t.liveRun(intent.Run, "admitted")
	if err != nil {
		return nil, err
	}
	r.Active, r.ActivatedAt = true, t.tx.Now()
	return object().key("run").name(r.ID).raw("}"), nil
}

func (t *turn) cancel(intent *runIntent) (text, error) {
	r, err := t.currentRun(intent.Run)
	if err != nil {
		return nil, err
	}
	edit[missions](t).Run = nil
	refunded := !r.Active && !r.expired(t.tx.Now())
	if refunded {
		err = t.refundStamina(r.Terms.Stamina)
	}
	return object().key("refunded").bool(refunded).raw("}"), err
}

func (t *turn) currentRun(runID id) (*run, error) {
	r := edit[missions](t).Run
	if r == nil || r.ID != string(runID) {
		return nil, engine.Refuse(codeUnknownRun, "the player has no run %s", runID)
	}
	return r, nil
}

// liveRun returns the run, if it is in this state and has not expired.
func (t *turn) liveRun(runID id, state string) (*run, error) {
	r, err := t.currentRun(runID)
	switch {
	case err != nil:
		return nil, err
	case r.expired(t.tx.Now()):
		return nil, engine.Refuse(codeRunExpired, "run %s has expired", r.ID)
	case r.state() != state:
		return nil, engine.Refuse(codeWrongRunState, "run %s is %s, not %s", r.ID, r.state(), state)
	}
	return r, nil
}
