package game

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/synodsync/synod/internal/strictyaml"
)

// These limits keep every capability of a player who has everything under the
// size of a record, and the work of one command small.
const (
	maxNames     = 5000
	maxNameBytes = 64
	// maxDrawnNames bounds what a draw may give: a prize, a drop or a duplicate.
	maxDrawnNames = 32
	// maxMissionList bounds the stars of a mission, and its drops.
	maxMissionList = 100
	// maxPoint bounds the exponents of numbers.
	maxPoint = 1000
	// maxSeconds is a century, which keeps every time within RFC 3339.
	maxSeconds = 100 * 365 * 24 * 60 * 60
)

const (
	defaultMailCapacity   = 100
	defaultExpiresSeconds = 3600
)

// checker builds a catalog from its file, and keeps the first fault.
type checker struct {
	*catalog
	path  string
	fault error
}

func checkCatalog(path string, file *catalogFile) (*catalog, error) {
	c := &checker{catalog: new(catalog), path: path}
	// The names come first, since all else refers to them.
	c.currencies = c.names("currency", file.Currencies)
	c.characters = c.names("character", file.Characters)
	c.events = c.names("event", file.Events)
	c.items = section(c, "item", file.Items, c.item)
	if c.fault != nil {
		return nil, c.fault
	}
	c.listCurrencies(file.Currencies)

	c.duplicate = c.duplicateBundle(file.Duplicate)
	for _, next := range file.Levels {
		c.levels = append(c.levels, level{xp: c.integer("xp", next.XP, 0, maxAmount), cost: c.cost(next.Cost)})
	}
	c.stamina = c.staminaRules(file.Stamina)
	c.mailCapacity = cmp.Or(c.integer("capacity", file.Mail.Capacity, 1, maxAmount), defaultMailCapacity)
	c.starter = c.starterBundle(file.Starter)
	c.shop = section(c, "offer", file.Shop, c.offer)
	c.banners = section(c, "banner", file.Banners, c.banner)
	c.missions = section(c, "mission", file.Missions, c.mission)
	c.checkOrder(file.Missions)
	c.rewards = section(c, "reward", file.Rewards, c.reward)
	for _, day := range file.CheckIn {
		c.checkIn = append(c.checkIn, c.bundle(day))
	}
	return c.catalog, c.fault
}

func (c *checker) fail(line int, format string, args ...any) {
	if c.fault == nil {
		c.fault = strictyaml.Errorf(c.path, line, format, args...)
	}
}

// declare checks the name of the index-th thing of a kind.
func (c *checker) declare(kind, name string, line, index int) {
	needsEscape := func(r rune) bool { return r == '"' || r == '\\' || unicode.IsControl(r) }
	switch {
	case index >= maxNames:
		c.fail(line, "this %s is past the limit of %d", kind, maxNames)
	case name == "" || len(name) > maxNameBytes:
		c.fail(line, "the name of this %s has %d bytes, and must have 1 to %d", kind, len(name), maxNameBytes)
	case name == "." || name == ".." || strings.ContainsFunc(name, needsEscape):
		c.fail(line, "the name %q may not be . or .., nor hold a double quote, a backslash or a control character", name)
	}
}

func (c *checker) names(kind string, list []nameAt) map[string]bool {
	set := map[string]bool{}
	for i, name := range list {
		if c.declare(kind, name.Value, name.Line, i); set[name.Value] {
			c.fail(name.Line, "the %s %q is listed twice", kind, name.Value)
		}
		set[name.Value] = true
	}
	return set
}

func section[File, Checked any](c *checker, kind string, entries strictyaml.Map[File], check func(File) Checked) map[string]Checked {
	checked := map[string]Checked{}
	for i, entry := range entries {
		if c.declare(kind, entry.Key, entry.Line, i); c.fault != nil {
			break
		}
		checked[entry.Key] = check(entry.Value)
	}
	return checked
}

// integer returns 0 for a value that is left out or wrong.
func (c *checker) integer(what string, n integerAt, least, most int64) int64 {
	if n.Set() && (n.Value < least || n.Value > most) {
		c.fail(n.Line, "%s must be from %d to %d, not %d", what, least, most, n.Value)
		return 0
	}
	return n.Value
}

func (c *checker) amounts(kind string, known func(string) bool, file amountsFile) tally {
	var counts []counted
	for _, entry := range file {
		if !known(entry.Key) {
			c.fail(entry.Line, "there is no %s %.64q", kind, entry.Key)
			return nil
		}
		counts = append(counts, counted{Name: entry.Key, Amount: c.integer("the amount of "+entry.Key, entry.Value, 0, maxAmount)})
	}
	return newTally(counts)
}

func (c *checker) cost(file amountsFile) tally { return c.amounts("currency", c.hasCurrency, file) }

func (c *checker) bundle(file bundleFile) bundle {
	b := bundle{Currencies: c.cost(file.Currencies), Items: c.amounts("item", c.hasItem, file.Items)}
	var characters []counted
	for _, name := range file.Characters {
		if !c.characters[name.Value] {
			c.fail(name.Line, "there is no character %.64q", name.Value)
		}
		characters = append(characters, counted{Name: name.Value, Amount: 1})
	}
	b.Characters = newTally(characters)
	return b
}

func (c *checker) item(file itemFile) item {
	return item{stack: cmp.Or(c.integer("stack", file.Stack, 1, maxAmount), maxAmount), xp: c.integer("xp", file.XP, 0, maxAmount)}
}

func (c *checker) duplicateBundle(file strictyaml.Located[bundleFile]) bundle {
	if characters := file.Value.Characters; len(characters) > 0 {
		c.fail(characters[0].Line, "duplicate may not grant a character, which could be a duplicate itself")
	}
	return c.drawnBundle(file)
}

// starterBundle must fit as it is, since each capability takes its part alone.
func (c *checker) starterBundle(file bundleFile) bundle {
	b := c.bundle(file)
	c.names("character", file.Characters)
	for _, entry := range file.Items {
		if stack := c.stack(entry.Key); entry.Value.Value > stack {
			c.fail(entry.Line, "starter has %d %s, and a stack holds %d", entry.Value.Value, entry.Key, stack)
		}
	}
	return b
}

func (c *checker) staminaRules(file *staminaFile) staminaRules {
	if file == nil {
		return staminaRules{}
	}
	return staminaRules{
		max:          c.integer("max", file.Max, 1, maxAmount),
		periodMillis: c.integer("regain_seconds", file.RegainSeconds, 1, maxSeconds) * secondMillis,
		refillable:   file.RefillCost.Set(),
		refillCost:   c.cost(file.RefillCost.Value),
	}
}

func (c *checker) offer(file offerFile) *offer {
	return &offer{cost: c.cost(file.Cost), grant: c.bundle(file.Grant), limit: c.integer("limit", file.Limit, 1, maxAmount)}
}

func (c *checker) reward(file rewardFile) *reward {
	isMember := func(name string) bool {
		_, found := new(progression).members().find(name)
		return found
	}
	return &reward{requires: c.amounts("member of progression", isMember, file.Requires), grant: c.bundle(file.Grant)}
}
