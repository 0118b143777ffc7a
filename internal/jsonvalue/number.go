package jsonvalue

import (
	"cmp"
	"math/big"
	"strconv"
	"strings"
)

// maxExponent is where exponents stop being told apart.
const maxExponent = 1 << 60

// Number is ±0.Digits × 10^Point. Equal numbers are equal values of this type.
type Number struct {
	Negative bool
	// Digits has no zero at either end, so it is empty for 0.
	Digits string
	Point  int64
}

// ParseNumber reads a valid JSON number.
func ParseNumber(text string) Number {
	text, negative := strings.CutPrefix(text, "-")
	var exponent int64
	if i := strings.IndexAny(text, "eE"); i >= 0 {
		// Out of range, ParseInt gives the nearest value that fits.
		exponent, _ = strconv.ParseInt(text[i+1:], 10, 64)
		text, exponent = text[:i], max(-maxExponent, min(exponent, maxExponent))
	}
	whole, fraction, _ := strings.Cut(text, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	if digits == "" {
		return Number{}
	}
	return Number{Negative: negative, Digits: strings.TrimRight(digits, "0"), Point: exponent + int64(len(digits)-len(fraction))}
}

// Exponent is the power of ten by which Digits, as an integer, is multiplied.
func (n Number) Exponent() int64 { return n.Point - int64(len(n.Digits)) }

// Integer reports whether the number is whole.
func (n Number) Integer() bool { return n.Exponent() >= 0 }

// String returns the number as JSON, with an exponent.
func (n Number) String() string {
	if n.Digits == "" {
		return "0"
	}
	text := n.Digits + "e" + strconv.FormatInt(n.Exponent(), 10)
	if n.Negative {
		return "-" + text
	}
	return text
}

func (n Number) sign() int {
	switch {
	case n.Digits == "":
		return 0
	case n.Negative:
		return -1
	}
	return 1
}

// Compare returns -1, 0 or 1 as n is below, equal to or above other.
func (n Number) Compare(other Number) int {
	if order := cmp.Compare(n.sign(), other.sign()); order != 0 {
		return order
	}
	return n.sign() * cmp.Or(cmp.Compare(n.Point, other.Point), strings.Compare(n.Digits, other.Digits))
}

// MultipleOf reports whether n is a whole multiple of unit, which is not 0.
func (n Number) MultipleOf(unit Number) bool {
	shift := n.Exponent() - unit.Exponent()
	if n.Digits == "" || shift < 0 {
		// Digits does not end in 0, so no multiple of ten divides it.
		return n.Digits == ""
	}
	// Tens help only to cover the unit's twos and fives, and it has fewer than
	// four of those for each digit.
	zeros := strings.Repeat("0", int(min(shift, 4*int64(len(unit.Digits)))))
	dividend, _ := new(big.Int).SetString(n.Digits+zeros, 10)
	divisor, _ := new(big.Int).SetString(unit.Digits, 10)
	return dividend.Rem(dividend, divisor).Sign() == 0
}
