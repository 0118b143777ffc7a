package game

import "slices"

// This file is what clients see of each row.

func (*wallet) capability() string { return capEconomy }

func (w *wallet) snapshot(t text) text {
	return t.key("balances").pairs(w.Balances, "currency", "amount")
}

func (*inventory) capability() string { return capInventory }

func (i *inventory) snapshot(t text) text {
	return t.key("items").pairs(i.Items, "item", "count")
}

func (*stamina) capability() string { return capStamina }

func (s *stamina) snapshot(t text) text {
	return t.key("current").int(s.Current).key("max").int(s.Max).key("next_at").timeOrNull(s.Since+s.PeriodMillis, !s.full())
}

func (*roster) capability() string { return capCharacters }

func (r *roster) snapshot(t text) text {
	t = t.key("characters").raw("[")
	for _, c := range r.Characters {
		t = t.next().raw("{").key("character").name(c.Name).key("level").int(c.Level).key("xp").int(c.XP).raw("}")
	}
	return t.raw("]")
}

func (*progression) capability() string { return capProgression }

func (p *progression) snapshot(t text) text {
	return t.key("total_xp").int(p.TotalXP).key("levels_gained").int(p.LevelsGained).key("stars").int(p.Stars)
}

func (*missions) capability() string { return capMissions }

func (m *missions) snapshot(t text) text {
	t = m.Run.snapshot(t.key("run")).key("cleared").raw("[")
	for _, c := range m.Cleared {
		t = t.next().raw("{").key("mission").name(c.Mission).key("stars").int(c.Stars).key("clears").int(c.Clears).raw("}")
	}
	return t.raw("]")
}

// snapshot hides the drops for as long as a cancel would refund the stamina, or
// a player could roll them again for nothing.
func (r *run) snapshot(t text) text {
	if r == nil {
		return t.raw("null")
	}
	t = t.raw("{").key("run").name(r.ID).key("mission").name(r.Mission).key("state").name(r.state()).key("expires_at").time(r.ExpiresAt)
	if r.Active {
		t = t.key("drops").bundle(r.Drops)
	}
	return t.raw("}")
}

func (*mailbox) capability() string { return capMail }

func (m *mailbox) snapshot(t text) text {
	t = slices.Grow(t, m.bytes()).key("messages").raw("[")
	for _, message := range m.messages {
		t = append(t.next(), message...)
	}
	return t.raw("]")
}

func (*pity) capability() string { return capPity }

func (p *pity) snapshot(t text) text {
	return t.key("banners").pairs(p.Banners, "banner", "count")
}

func (*rewards) capability() string { return capRewards }

func (r *rewards) snapshot(t text) text {
	t = t.key("claimed").raw("[")
	for _, reward := range r.Claimed {
		t = t.next().name(reward)
	}
	return t.raw("]").key("purchases").pairs(r.Purchases, "offer", "count")
}

func (*engagement) capability() string { return capEngagement }

func (e *engagement) snapshot(t text) text {
	t = t.key("streak").int(e.Streak).key("last_check_in").timeOrNull(e.LastCheckIn, e.Streak > 0)
	return t.key("events").pairs(e.Events, "event", "count")
}
