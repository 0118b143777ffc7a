package game

import (
	"slices"
	"strings"

	"github.com/synodsync/synod/internal/engine"
)

// outcome is where the parts of a bundle went. A character that the player had
// already appears as the catalog's duplicate.
type outcome struct {
	granted bundle
	mailed  tally
}

// grant gives a bundle to the player, and mails the items that do not fit.
func (t *turn) grant(b bundle) (outcome, error) {
	o, err := t.receive(b)
	if err != nil || len(o.mailed) == 0 {
		return o, err
	}
	return o, t.mailOverflow(o.mailed)
}

// receive is the one place where a player gains anything. The caller must put
// the outcome's mailed items in a message.
func (t *turn) receive(b bundle) (o outcome, err error) {
	var duplicates int64
	for _, c := range b.Characters {
		if view[roster](t).character(c.Name) == nil {
			edit[roster](t).recruit(c.Name)
			o.granted.Characters.add(c.Name, 1)
			c.Amount--
		}
		duplicates = sum(duplicates, c.Amount)
	}
	if duplicates > 0 {
		b = t.catalog.withDuplicates(b, duplicates)
	}
	if err := t.checkRoom(b); err != nil {
		return o, err
	}
	if len(b.Currencies) > 0 {
		edit[wallet](t).Balances.addAll(b.Currencies, 1)
		o.granted.Currencies = b.Currencies
	}
	for _, c := range b.Items {
		// A player keeps what is over a limit that has since been lowered.
		room := max(t.catalog.stack(c.Name)-view[inventory](t).Items.of(c.Name), 0)
		if fits := min(c.Amount, room); fits > 0 {
			edit[inventory](t).Items.add(c.Name, fits)
			o.granted.Items.add(c.Name, fits)
		}
		if c.Amount > room {
			o.mailed.add(c.Name, c.Amount-room)
		}
	}
	return o, nil
}

// checkRoom refuses currencies and items that would take an amount out of range.
func (t *turn) checkRoom(b bundle) error {
	for _, c := range b.Currencies {
		if sum(view[wallet](t).Balances.of(c.Name), c.Amount) > maxAmount {
			return tooLarge("the balance of " + c.Name)
		}
	}
	return b.Items.checkRange()
}

// withDuplicates returns b with its characters replaced by n duplicates.
func (c *catalog) withDuplicates(b bundle, n int64) bundle {
	plain := bundle{Currencies: slices.Clone(b.Currencies), Items: slices.Clone(b.Items)}
	plain.addAll(c.duplicate, n)
	return plain
}

func (r *roster) find(name string) (int, bool) {
	return slices.BinarySearchFunc(r.Characters, name, func(c character, name string) int { return strings.Compare(c.Name, name) })
}

// character returns nil unless the player owns it.
func (r *roster) character(name string) *character {
	if i, owned := r.find(name); owned {
		return &r.Characters[i]
	}
	return nil
}

func (r *roster) recruit(name string) {
	i, _ := r.find(name)
	r.Characters = slices.Insert(r.Characters, i, character{Name: name, Level: 1})
}

type grantIntent struct {
	Grant     *jsonBundle[quantity] `json:"grant"`
	Reference id                    `json:"reference,omitzero"`
}

func (t *turn) grantToPlayer(intent *grantIntent) (text, error) {
	gift, err := t.readGrant(intent.Grant)
	if err != nil {
		return nil, err
	}
	if intent.Reference != "" && !t.tx.Remember(string(intent.Reference)) {
		return nil, engine.Refuse(codeAlreadyGranted, "reference %s has been granted already", intent.Reference)
	}
	o, err := t.grant(gift)
	return object().outcome(o).raw("}"), err
}

func (t *turn) readGrant(grant *jsonBundle[quantity]) (bundle, error) {
	b := grant.bundle()
	if err := t.catalog.checkNames(b); err != nil {
		return b, malformed("/grant in the intent: %v", err)
	}
	return b, nil
}
