package canonical

import (
	"bytes"
	"math/big"
	"strings"

	"github.com/synodsync/synod/protocol"
)

// A number is written out in full while that takes at most this many zeros
// after its digits, or between them and the point.
const (
	maxTrailingZeros = 40
	maxLeadingZeros  = 5
)

// number returns the canonical form of a valid JSON number.
func number(written []byte) ([]byte, error) {
	if len(written) > protocol.MaxNumberChars {
		return nil, ErrNumberTooLong
	}
	if plainAlready(written) {
		return written, nil
	}
	d := parseDecimal(string(written))
	if d.digits == "" {
		return []byte("0"), nil
	}
	// The first form within the limit, so that what is read can be written again.
	for _, form := range []func() string{d.plain, d.scientific, d.integral} {
		if text := form(); text != "" && len(d.sign)+len(text) <= protocol.MaxNumberChars {
			return []byte(d.sign + text), nil
		}
	}
	return nil, ErrNumberTooLong
}

// plainAlready spares the usual integers and fractions from being taken apart.
func plainAlready(written []byte) bool {
	if bytes.ContainsAny(written, "eE") {
		return false
	}
	_, fraction, found := bytes.Cut(written, []byte("."))
	if !found {
		return len(written) <= maxTrailingZeros && string(written) != "-0"
	}
	return fraction[len(fraction)-1] != '0' && len(fraction)-len(bytes.TrimLeft(fraction, "0")) <= maxLeadingZeros
}

// decimal is digits × 10^exponent, with no zero at either end of digits.
type decimal struct {
	sign, digits string
	exponent     *big.Int
}

func parseDecimal(text string) decimal {
	d := decimal{exponent: new(big.Int)}
	if rest, negative := strings.CutPrefix(text, "-"); negative {
		d.sign, text = "-", rest
	}
	if i := strings.IndexAny(text, "eE"); i >= 0 {
		d.exponent.SetString(text[i+1:], 10)
		text = text[:i]
	}
	whole, fraction, _ := strings.Cut(text, ".")
	all := whole + fraction
	significant := strings.TrimRight(all, "0")
	d.exponent.Add(d.exponent, big.NewInt(int64(len(all)-len(significant)-len(fraction))))
	d.digits = strings.TrimLeft(significant, "0")
	return d
}

// plain returns the number with no exponent, or "" if that takes too many zeros.
func (d decimal) plain() string {
	if d.exponent.CmpAbs(big.NewInt(2*protocol.MaxNumberChars)) > 0 {
		return ""
	}
	exponent := int(d.exponent.Int64())
	switch point := len(d.digits) + exponent; {
	case exponent > maxTrailingZeros || -point > maxLeadingZeros:
		return ""
	case exponent >= 0:
		return d.digits + strings.Repeat("0", exponent)
	case point > 0:
		return d.digits[:point] + "." + d.digits[point:]
	default:
		return "0." + strings.Repeat("0", -point) + d.digits
	}
}

func (d decimal) scientific() string {
	mantissa := strings.TrimSuffix(d.digits[:1]+"."+d.digits[1:], ".")
	return mantissa + "e" + new(big.Int).Add(d.exponent, big.NewInt(int64(len(d.digits)-1))).String()
}

func (d decimal) integral() string {
	return d.digits + "e" + d.exponent.String()
}
