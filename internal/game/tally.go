package game

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/jsonvalue"
)

// maxAmount is the largest integer that every client holds exactly. Arithmetic
// stops at tooMuch, so nothing wraps round, and one check at the end is enough.
const (
	maxAmount = 1<<53 - 1
	tooMuch   = maxAmount + 1
)

func sum(a, b int64) int64 { return min(a+b, tooMuch) }

func product(a, b int64) int64 {
	if high, low := bits.Mul64(uint64(a), uint64(b)); high == 0 && low < tooMuch {
		return int64(low)
	}
	return tooMuch
}

// scaled returns the number times 10^places, up to tooMuch, unless that is
// negative or has a fraction.
func scaled(number jsonvalue.Number, places int64) (n int64, ok bool) {
	zeros := number.Exponent() + places
	if number.Negative || zeros < 0 {
		return 0, false
	}
	for _, digit := range number.Digits {
		n = sum(product(n, 10), int64(digit-'0'))
	}
	for ; zeros > 0 && n < tooMuch; zeros-- {
		n = product(n, 10)
	}
	return n, true
}

func tooLarge(what string) error {
	return engine.Refuse(codeAmountTooLarge, "%s would be more than %d", what, int64(maxAmount))
}

// newTally sorts counts, adds up those of one name, and leaves out zeros.
func newTally(counts []counted) (t tally) {
	slices.SortFunc(counts, func(a, b counted) int { return strings.Compare(a.Name, b.Name) })
	t.addAll(counts, 1)
	return t
}

func (t tally) find(name string) (int, bool) {
	return slices.BinarySearchFunc(t, name, func(c counted, name string) int { return strings.Compare(c.Name, name) })
}

func (t tally) of(name string) int64 {
	if i, found := t.find(name); found {
		return t[i].Amount
	}
	return 0
}

// at returns the place of a name's amount, which is good until the next is added.
func (t *tally) at(name string) *int64 {
	i, found := t.find(name)
	if !found {
		*t = slices.Insert(*t, i, counted{Name: name})
	}
	return &(*t)[i].Amount
}

// add returns the name's new amount.
func (t *tally) add(name string, n int64) int64 {
	amount := t.at(name)
	*amount = sum(*amount, n)
	return *amount
}

func (t *tally) addAll(other tally, times int64) {
	for _, c := range other {
		if n := product(c.Amount, times); n > 0 {
			t.add(c.Name, n)
		}
	}
}

// raiseTo makes each amount at least that of other.
func (t *tally) raiseTo(other tally) {
	for _, c := range other {
		amount := t.at(c.Name)
		*amount = max(*amount, c.Amount)
	}
}

func (t tally) times(n int64) (multiplied tally) {
	multiplied.addAll(t, n)
	return multiplied
}

func (t tally) total() (n int64) {
	for _, c := range t {
		n = sum(n, c.Amount)
	}
	return n
}

// shortOf returns the first part of need that t does not cover.
func (t tally) shortOf(need tally) (counted, bool) {
	for _, c := range need {
		if t.of(c.Name) < c.Amount {
			return c, true
		}
	}
	return counted{}, false
}

// take subtracts what t covers.
func (t tally) take(covered tally) {
	for _, c := range covered {
		*t.at(c.Name) -= c.Amount
	}
}

func (t tally) checkRange() error {
	for _, c := range t {
		if c.Amount > maxAmount {
			return tooLarge("the amount of " + c.Name)
		}
	}
	return nil
}

func (b *bundle) addAll(other bundle, times int64) {
	b.Currencies.addAll(other.Currencies, times)
	b.Items.addAll(other.Items, times)
	b.Characters.addAll(other.Characters, times)
}

func (b bundle) times(n int64) (multiplied bundle) {
	multiplied.addAll(b, n)
	return multiplied
}

func (b bundle) empty() bool { return len(b.Currencies)+len(b.Items)+len(b.Characters) == 0 }

func (b bundle) checkRange() error {
	if err := b.Currencies.checkRange(); err != nil {
		return err
	}
	return b.Items.checkRange()
}
