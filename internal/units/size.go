package units

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// Size is written 64MiB, 1GiB or as a plain number of bytes.
type Size int64

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Size) UnmarshalText(text []byte) error {
	count := strings.TrimRightFunc(string(text), unicode.IsLetter)
	unit := unitBytes(string(text[len(count):]))
	n, err := strconv.ParseInt(strings.TrimSpace(count), 10, 64)
	if err != nil || n < 0 || unit == 0 || n > math.MaxInt64/unit {
		return fmt.Errorf("%q is not a size such as 64MiB, 1GiB or a whole number of bytes", text)
	}
	*s = Size(n * unit)
	return nil
}

// unitBytes is 0 for an unknown unit. That includes MB and GB, on which people
// disagree. Mi and Gi are how Kubernetes writes sizes.
func unitBytes(unit string) int64 {
	switch strings.ToLower(unit) {
	case "", "b":
		return 1
	case "kib", "ki":
		return 1 << 10
	case "mib", "mi":
		return 1 << 20
	case "gib", "gi":
		return 1 << 30
	case "tib", "ti":
		return 1 << 40
	default:
		return 0
	}
}
