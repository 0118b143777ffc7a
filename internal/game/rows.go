package game

// This file is the stored format of the game. Rows are MessagePack tuples, so
// any change to a struct here needs a new documentFormat and a migration.
//
// A time is in Unix milliseconds, and a list is sorted by its first member.

//go:generate go tool msgp -io=false -tests=false -unexported
//msgp:tuple counted bundle wallet inventory stamina roster character progression
//msgp:tuple missions run terms starTest clearance mailbox pity rewards engagement

// tally has an amount for each of some names.
type tally []counted

type counted struct {
	Name   string
	Amount int64
}

// bundle is what a grant gives. It counts characters too, so that granting a
// great many is no more work than granting one.
type bundle struct {
	Currencies, Items, Characters tally
}

type wallet struct {
	// Listed is the digest of the latest catalog whose currencies are all here.
	Listed   uint64
	Balances tally
}

type inventory struct {
	Items tally
}

type stamina struct {
	Current, Max, PeriodMillis int64
	// Since is when the wait for the next point began, or 0 when full.
	Since int64
}

type roster struct {
	Characters []character
}

type character struct {
	Name      string
	Level, XP int64
}

type progression struct {
	TotalXP, LevelsGained, Stars int64
}

type missions struct {
	Run     *run
	Cleared []clearance
}

type run struct {
	ID, Mission            string
	Active                 bool
	ActivatedAt, ExpiresAt int64
	Terms                  terms
	Drops                  bundle
}

// terms is the part of a mission's catalog entry by which a run is settled.
type terms struct {
	Stamina, MinMillis  int64
	Stars               []starTest
	Rewards, FirstClear bundle
	// AllDrops is what the luckiest run would drop.
	AllDrops bundle
}

// starTest has its bounds as JSON numbers, and "" for none.
type starTest struct {
	Metric, AtLeast, AtMost string
}

type clearance struct {
	Mission       string
	Stars, Clears int64
}

// mailbox may be long, so its messages are kept in the snapshot alone.
type mailbox struct {
	Count    int64
	messages []message `msg:"-"`
}

type pity struct {
	// Banners counts the draws since the last rare one.
	Banners tally
}

type rewards struct {
	Claimed   []string
	Purchases tally
}

type engagement struct {
	// Streak is 0 until the first check-in.
	Streak, LastCheckIn int64
	Events              tally
}
