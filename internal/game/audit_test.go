package game_test

import (
	"maps"
	"slices"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/synodsync/synod/internal/engine"
)

// auditor keeps its own books from intents and results, and holds snapshots to them.
type auditor struct {
	*monkey
	step   string
	before player
	seen   map[string]engine.Capability
	// held has each currency and item, and "mail " before a name what is in the mail.
	held      map[string]int64
	sinceRare int64
	// shownPeriod is the one by which the last next_at was worked out.
	shownPeriod time.Duration
	// open has the runs that have not been settled.
	open map[string]bool
}

func newAuditor(m *monkey) *auditor {
	before := m.player()
	return &auditor{monkey: m, before: before, held: holdings(before), seen: map[string]engine.Capability{}, open: map[string]bool{}}
}

func (a *auditor) require(ok bool, format string, args ...any) {
	a.t.Helper()
	if !ok {
		a.t.Fatalf("after %s: "+format, append([]any{a.step}, args...)...)
	}
}

func (a *auditor) check(command, intent string, reply answer) {
	a.step = command + " " + intent
	a.require(reply.Problem == nil, "%v", reply.Problem)
	after := a.player()
	if reply.code == "" && command != "sync" {
		r := parse[result](a.t, reply.Envelope.Output)
		a.book(command, parse[anyIntent](a.t, []byte(intent)), r.receipt())
		a.checkPity(r, after)
		a.checkRuns(command, parse[anyIntent](a.t, []byte(intent)).Run, r.Run)
	}
	a.checkHoldings(after)
	a.checkStamina(command, after)
	a.checkRevisions(reply.code != "")
	a.before = after
}

type anyIntent struct {
	Run, ID string
	Items   map[string]int64
	Grant   bundle
}

func add(books map[string]int64, prefix string, sign int64, b bundle) {
	for _, amounts := range []map[string]int64{b.Currencies, b.Items} {
		for name, amount := range amounts {
			books[prefix+name] += sign * amount
		}
	}
	for _, name := range b.Characters {
		books[prefix+name] += sign
	}
}

func holdings(p player) map[string]int64 {
	held := map[string]int64{}
	for _, balance := range p.Balances {
		held[balance.Currency] = balance.Amount
	}
	for _, item := range p.Items {
		held[item.Item] = item.Count
	}
	for _, character := range p.Characters {
		held[character.Character]++
	}
	for _, message := range p.Messages {
		add(held, "mail ", 1, message.Grant)
	}
	maps.DeleteFunc(held, func(_ string, amount int64) bool { return amount == 0 })
	return held
}

func (a *auditor) book(command string, intent anyIntent, r result) {
	add(a.held, "", -1, bundle{Currencies: r.Spent, Items: intent.Items})
	add(a.held, "", 1, r.Granted)
	add(a.held, "mail ", 1, r.Mailed)
	switch command {
	case "mail/send":
		add(a.held, "mail ", 1, intent.Grant)
	case "player/grant":
		a.checkDelivered(intent.Grant, r)
	case "mail/claim":
		for _, message := range a.before.Messages {
			if message.ID == intent.ID {
				add(a.held, "mail ", -1, message.Grant)
				a.checkDelivered(message.Grant, r)
			}
		}
	}
}

// checkDelivered holds a result to the bundle that was due.
func (a *auditor) checkDelivered(due bundle, r result) {
	const duplicate = "exp_large"
	missing := map[string]int64{duplicate: int64(len(due.Characters) - len(r.Granted.Characters))}
	due.Characters = r.Granted.Characters
	add(missing, "", 1, due)
	add(missing, "", -1, r.Granted)
	add(missing, "", -1, r.Mailed)
	for name, amount := range missing {
		a.require(amount == 0, "%d %s went missing", amount, name)
	}
}

func (a *auditor) checkHoldings(after player) {
	maps.DeleteFunc(a.held, func(_ string, amount int64) bool { return amount == 0 })
	held := holdings(after)
	a.require(maps.Equal(a.held, held), "the books differ: %s", cmp.Diff(a.held, held))
	for name, amount := range held {
		a.require(amount > 0, "the player has %d %s", amount, name)
	}
	var items []string
	for _, item := range after.Items {
		a.require(item.Count > 0, "%s is listed with none", item.Item)
		items = append(items, item.Item)
	}
	a.require(slices.IsSorted(items), "the items are %v", items)
	a.require(held["iron"] <= max(a.ironStack, holdings(a.before)["iron"]), "iron is past its stack")
	a.require(len(after.Messages) <= len(a.before.Messages)+1, "more than one message was mailed")
}

func (a *auditor) checkPity(r result, after player) {
	for _, draw := range r.Draws {
		if a.sinceRare++; draw.Rare {
			a.sinceRare = 0
		}
		a.require(a.sinceRare < a.pity, "%d draws had no rare one", a.sinceRare)
	}
	for _, banner := range after.Banners {
		a.require(banner.Count == a.sinceRare, "the pity count is %d, not %d", banner.Count, a.sinceRare)
	}
}

func (a *auditor) checkRuns(command, named, returned string) {
	switch command {
	case "mission/admit":
		a.open = map[string]bool{returned: true}
	case "mission/complete", "mission/cancel":
		a.require(a.open[named], "the run was settled before")
		delete(a.open, named)
	}
}

// checkStamina counts the points that were due, one by one, from the next_at
// that the player was shown.
func (a *auditor) checkStamina(command string, after player) {
	a.require(after.Current >= 0 && (after.NextAt == nil) == (after.Current >= after.Max), "stamina is %d of %d until %v", after.Current, after.Max, after.NextAt)
	stored := a.stored("stamina")
	if was := a.seen["stamina"]; stored.Revision == was.Revision || was.Revision == 0 {
		if was.Revision == 0 {
			a.shownPeriod = a.period
		}
		return
	}
	now := time.UnixMilli(engine.GetSpace(a.batch.Space(a.space)).Time)
	points, next := a.before.Current, now.Add(a.period)
	if a.before.NextAt != nil {
		next = a.before.NextAt.Add(a.period - a.shownPeriod)
	}
	for ; points < after.Max && !next.After(now); next = next.Add(a.period) {
		points++
	}
	if points >= after.Max {
		next = now.Add(a.period)
	}
	a.shownPeriod = a.period
	a.require(after.NextAt == nil || after.NextAt.Equal(next), "the next point is at %v, not %v", after.NextAt, next)
	allowed := map[string][]int64{"mission/admit": {-10, -25, -40}, "mission/cancel": {0, 10, 25, 40}, "stamina/refill": {after.Max - points}, "sync": {0}}
	a.require(slices.Contains(allowed[command], after.Current-points), "stamina went from %d, with what was due, to %d", points, after.Current)
}

func (a *auditor) checkRevisions(refused bool) {
	for _, name := range a.rules.game.Capabilities() {
		was, is := a.seen[name], engine.GetCapability(a.batch.Space(a.space), name)
		changed := !slices.Equal(was.Document.Snapshot, is.Document.Snapshot)
		a.require(changed == (is.Revision == was.Revision+1) && changed != (is.Revision == was.Revision), "%s went from revision %d to %d", name, was.Revision, is.Revision)
		a.require(!changed || !refused, "a refusal changed %s", name)
		if changed && was.Revision > 0 {
			a.require(!cmp.Equal(parse[any](a.t, was.Document.Snapshot), parse[any](a.t, is.Document.Snapshot)), "%s has new bytes for the same content", name)
		}
		a.seen[name] = is
	}
}
