package game

import (
	"cmp"
	"strconv"
	"strings"
)

// decimal is a number exactly: sign × 0.digits × 10^point. Unlike a big.Rat, it
// costs no more than its text, whatever the exponent.
type decimal struct {
	sign int
	// digits has no zero at either end.
	digits string
	point  int64
}

// maxPoint bounds the exponents of a catalog's numbers. Those of an intent are
// cut off far beyond it, so that they still compare exactly with a catalog's.
const maxPoint = 1000

// parseDecimal reads a valid JSON number.
func parseDecimal(number string) decimal {
	d := decimal{sign: 1}
	if rest, negative := strings.CutPrefix(number, "-"); negative {
		d.sign, number = -1, rest
	}
	if i := strings.IndexAny(number, "eE"); i >= 0 {
		// On overflow, ParseInt returns the nearest number that fits.
		d.point, _ = strconv.ParseInt(number[i+1:], 10, 48)
		number = number[:i]
	}
	whole, fraction, _ := strings.Cut(number, ".")
	significant := strings.TrimLeft(whole+fraction, "0")
	if significant == "" {
		return decimal{}
	}
	d.point += int64(len(significant) - len(fraction))
	d.digits = strings.TrimRight(significant, "0")
	return d
}

func (d decimal) compare(other decimal) int {
	if d.sign != other.sign {
		return cmp.Compare(d.sign, other.sign)
	}
	return d.sign * cmp.Or(cmp.Compare(d.point, other.point), strings.Compare(d.digits, other.digits))
}

// whole returns the number times 10^places, up to tooMuch, unless that is
// negative or has a fraction.
func (d decimal) whole(places int64) (n int64, ok bool) {
	zeros := d.point + places - int64(len(d.digits))
	if d.sign < 0 || zeros < 0 {
		return 0, false
	}
	for _, digit := range d.digits {
		n = sum(product(n, 10), int64(digit-'0'))
	}
	for ; zeros > 0 && n < tooMuch; zeros-- {
		n = product(n, 10)
	}
	return n, true
}
