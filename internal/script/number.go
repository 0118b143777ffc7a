package script

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/synodsync/synod/internal/jsonvalue"
)

// Integers are kept small enough that any operation on them is quick.
const (
	maxIntBits = 512
	// maxIntDigits is how many digits always fit.
	maxIntDigits = 154
	// numberSteps is the price of a number that needs more than the processor.
	numberSteps = 16
)

var errHugeInt = fmt.Errorf("an integer may have at most %d bits", maxIntBits)

// decimal is a JSON number that no float or integer holds exactly. It is stored
// and compared as written, and becomes the nearest float in arithmetic.
//
// It calls itself a float, so it must never reach the library's comparisons.
type decimal struct {
	object
	text    string
	nearest starlark.Float
}

func (d *decimal) String() string { return d.text }
func (*decimal) Type() string     { return "float" }

func (d *decimal) Unary(op syntax.Token) (starlark.Value, error) {
	switch magnitude, negative := strings.CutPrefix(d.text, "-"); {
	case op == syntax.PLUS:
		return d, nil
	case op != syntax.MINUS:
		return nil, nil
	case negative:
		return &decimal{text: magnitude, nearest: -d.nearest}, nil
	}
	return &decimal{text: "-" + d.text, nearest: -d.nearest}, nil
}

// readNumber gives an int for every whole number that fits one.
func (m *machine) readNumber(raw []byte) (starlark.Value, error) {
	if n, ok := shortInteger(raw); ok {
		return starlark.MakeInt64(n), nil
	}
	text := string(raw)
	exact := jsonvalue.ParseNumber(text)
	if err := m.spend(parseSteps(text, exact.Point)); err != nil {
		return nil, err
	}
	if exact.Integer() && exact.Point <= maxIntDigits {
		return wholePart(exact)
	}
	// Out of range, ParseFloat gives an infinity.
	f, _ := strconv.ParseFloat(text, 64)
	if nearest := starlark.Float(f); finite(nearest) && exactValue(nearest) == exact {
		return nearest, nil
	}
	return &decimal{text: text, nearest: starlark.Float(f)}, nil
}

// parseSteps covers the slow path of ParseFloat, which grows with both the
// digits and the exponent.
func parseSteps(text string, point int64) int {
	const largestExponent = 400
	return numberSteps + len(text) + int(min(max(point, -point), largestExponent))
}

func shortInteger(raw []byte) (n int64, ok bool) {
	const maxDigits = 18
	digits, sign := raw, int64(1)
	if raw[0] == '-' {
		digits, sign = raw[1:], -1
	}
	for _, c := range digits {
		if c < '0' || c > '9' {
			return 0, false
		}
		n = 10*n + int64(c-'0')
	}
	return sign * n, len(digits) <= maxDigits
}

func wholePart(n jsonvalue.Number) (starlark.Value, error) {
	if n.Point > maxIntDigits {
		return nil, errHugeInt
	}
	point := int(max(n.Point, 0))
	whole, _ := new(big.Int).SetString("0"+(n.Digits + strings.Repeat("0", point))[:point], 10)
	if n.Negative {
		whole.Neg(whole)
	}
	return starlark.MakeBigInt(whole), nil
}

func isNumber(v starlark.Value) bool {
	switch v.(type) {
	case starlark.Int, starlark.Float, *decimal:
		return true
	}
	return false
}

func finite(v starlark.Value) bool {
	f, ok := v.(starlark.Float)
	return !ok || math.Abs(float64(f)) <= math.MaxFloat64
}

// exactValue is a finite number as JSON has it: a float stands for its shortest
// spelling.
func exactValue(number starlark.Value) jsonvalue.Number {
	return jsonvalue.ParseNumber(number.String())
}

// rounded returns v, or the float that stands for it.
func rounded(v starlark.Value) starlark.Value {
	if d, ok := v.(*decimal); ok {
		return d.nearest
	}
	return v
}

// asFloat succeeds if nothing is lost.
func asFloat(number starlark.Value) (starlark.Float, bool) {
	if i, ok := number.(starlark.Int); ok {
		n, fits := i.Int64()
		return starlark.Float(n), fits && -1<<53 <= n && n <= 1<<53
	}
	f, ok := number.(starlark.Float)
	return f, ok
}

func (m *machine) orderNumbers(x, y starlark.Value) (int, error) {
	a, exactA := asFloat(x)
	b, exactB := asFloat(y)
	// Against an infinity or NaN, any finite value serves.
	if exactA && exactB || !finite(x) || !finite(y) {
		return a.Cmp(b, 1)
	}
	return exactValue(x).Compare(exactValue(y)), m.spend(2 * numberSteps)
}

func (m *machine) arithmetic(op syntax.Token, x, y starlark.Value) (starlark.Value, error) {
	x, y = rounded(x), rounded(y)
	result, err := starlark.Binary(op, x, y)
	if err != nil {
		return nil, err
	}
	steps := widthSteps(x) + widthSteps(y) + widthSteps(result)
	if _, ok := result.(starlark.Float); ok && op == syntax.PERCENT {
		// A float's remainder is found a bit at a time.
		steps += max(0, binaryExponent(x)-binaryExponent(y))
	}
	if err := checkWidth(result); err != nil {
		return nil, err
	}
	return result, m.spend(steps)
}

func binaryExponent(number starlark.Value) int {
	f, _ := starlark.AsFloat(number)
	_, exponent := math.Frexp(f)
	return exponent
}

// widthSteps is the extra price of an integer that the library keeps on the heap.
func widthSteps(v starlark.Value) int {
	i, ok := v.(starlark.Int)
	if !ok {
		return 0
	}
	switch n, fits := i.Int64(); {
	case !fits:
		return numberSteps / 2
	case n != int64(int32(n)):
		return 2
	}
	return 0
}

func checkWidth(v starlark.Value) error {
	if i, ok := v.(starlark.Int); ok {
		if _, fits := i.Int64(); !fits && i.BigInt().BitLen() > maxIntBits {
			return errHugeInt
		}
	}
	return nil
}
