package game

import (
	"cmp"
	"strings"

	"github.com/synodsync/synod/internal/jsonvalue"
	"github.com/synodsync/synod/internal/strictyaml"
	"github.com/synodsync/synod/protocol"
)

// This file checks the entries that draw: banners and missions.

func (c *checker) drawnBundle(file strictyaml.Located[bundleFile]) bundle {
	if b := file.Value; len(b.Currencies)+len(b.Items)+len(b.Characters) > maxDrawnNames {
		c.fail(file.Line, "a bundle that a draw can give may name at most %d things", maxDrawnNames)
	}
	return c.bundle(file.Value)
}

func (c *checker) banner(file bannerFile) *banner {
	b := &banner{cost: c.cost(file.Cost), pity: c.integer("pity", file.Pity, 1, maxAmount)}
	var mostCharacters int64
	for _, entry := range file.Pool.Value {
		weight := c.integer("weight", entry.Weight, 1, maxAmount)
		p := &prize{grant: c.drawnBundle(entry.Grant), rare: entry.Rare}
		b.all.add(p, weight)
		if p.rare {
			b.rare.add(p, weight)
		}
		b.most.Currencies.raiseTo(p.grant.Currencies)
		b.most.Items.raiseTo(p.grant.Items)
		mostCharacters = max(mostCharacters, p.grant.Characters.total())
	}
	b.most.addAll(c.duplicate, mostCharacters)
	switch {
	case len(b.all.prizes) == 0:
		c.fail(file.Pool.Line, "the pool is empty")
	case b.all.weight() > maxAmount:
		c.fail(file.Pool.Line, "the weights add up to more than %d", int64(maxAmount))
	case b.pity > 0 && len(b.rare.prizes) == 0:
		c.fail(file.Pity.Line, "pity needs an entry of the pool with rare: true")
	}
	return b
}

func (c *checker) mission(file missionFile) *mission {
	m := &mission{
		after:         file.After.Value,
		expiresMillis: cmp.Or(c.integer("expires_seconds", file.ExpiresSeconds, 1, maxSeconds), defaultExpiresSeconds) * secondMillis,
		terms: terms{
			Stamina:    c.integer("stamina", file.Stamina, 0, maxAmount),
			MinMillis:  c.integer("min_seconds", file.MinSeconds, 0, maxSeconds) * secondMillis,
			Rewards:    c.bundle(file.Rewards),
			FirstClear: c.bundle(file.FirstClear),
		},
	}
	switch {
	case m.terms.Stamina > 0 && c.stamina.max == 0:
		c.fail(file.Stamina.Line, "the mission takes stamina, and the catalog has no stamina section")
	case m.terms.MinMillis >= m.expiresMillis:
		c.fail(file.MinSeconds.Line, "min_seconds must be less than expires_seconds, which is %d, or no run can be won", m.expiresMillis/secondMillis)
	case len(file.Stars.Value) > maxMissionList:
		c.fail(file.Stars.Line, "a mission may have at most %d stars", maxMissionList)
	case len(file.Drops.Value) > maxMissionList:
		c.fail(file.Drops.Line, "a mission may have at most %d drops", maxMissionList)
	}
	for _, star := range file.Stars.Value {
		m.terms.Stars = append(m.terms.Stars, c.starTest(star))
	}
	for _, entry := range file.Drops.Value {
		d := drop{chance: c.chance(entry.Percent), grant: c.drawnBundle(entry.Grant)}
		m.drops = append(m.drops, d)
		m.terms.AllDrops.addAll(d.grant, 1)
	}
	if m.terms.AllDrops.checkRange() != nil {
		c.fail(file.Drops.Line, "the drops add up to more than %d of one thing", int64(maxAmount))
	}
	return m
}

func (c *checker) chance(percent numberAt) int64 {
	chance, ok := scaled(jsonvalue.ParseNumber(string(percent.Value)), percentPlaces)
	if !ok || chance > certain {
		c.fail(percent.Line, "percent must be from 0 to 100, with at most %d decimal places, not %.40s", percentPlaces, percent.Value)
	}
	return chance
}

func (c *checker) starTest(file starFile) starTest {
	c.declare("metric", file.Metric.Value, file.Metric.Line, 0)
	least, most := c.bound(file.AtLeast), c.bound(file.AtMost)
	switch {
	case least == "" && most == "":
		c.fail(file.Metric.Line, "a star needs at_least, at_most or both")
	case least != "" && most != "" && jsonvalue.ParseNumber(least).Compare(jsonvalue.ParseNumber(most)) > 0:
		c.fail(file.AtMost.Line, "at_most is less than at_least")
	}
	return starTest{Metric: file.Metric.Value, AtLeast: least, AtMost: most}
}

func (c *checker) bound(number numberAt) string {
	written := string(number.Value)
	if point := jsonvalue.ParseNumber(written).Point; len(written) > protocol.MaxNumberChars || point < -maxPoint || point > maxPoint {
		c.fail(number.Line, "a number may have at most %d characters, and an exponent of about %d", protocol.MaxNumberChars, maxPoint)
	}
	return written
}

// checkOrder makes sure that every mission can be reached.
func (c *checker) checkOrder(entries strictyaml.Map[missionFile]) {
	for _, entry := range entries {
		if after := entry.Value.After; after.Set() && c.missions[after.Value] == nil {
			c.fail(after.Line, "there is no mission %.64q", after.Value)
		}
	}
	if c.fault != nil {
		return
	}
	// Each mission is walked once, and marked with the walk that came to it.
	walks := map[string]string{}
	for _, entry := range entries {
		var path []string
		name := entry.Key
		for ; name != "" && walks[name] == ""; name = c.missions[name].after {
			walks[name], path = entry.Key, append(path, name)
		}
		if walks[name] == entry.Key {
			c.fail(entry.Value.After.Line, "the missions wait for each other: %.400s", strings.Join(append(path, name), " after "))
		}
	}
}
