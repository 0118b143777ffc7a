// Package units reads durations and sizes, the same way in a flag and in an app.
// What could be read in two ways is refused.
package units

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Day is the unit d.
const Day = 24 * time.Hour

// Duration is written 90s, 12h, 30d or 1d12h. It is never negative.
type Duration time.Duration

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, ok := parseDuration(string(text))
	if !ok {
		return fmt.Errorf("%q is not a duration such as 90s, 12h or 30d", text)
	}
	*d = Duration(parsed)
	return nil
}

func parseDuration(text string) (time.Duration, bool) {
	var days time.Duration
	if count, rest, found := strings.Cut(text, "d"); found {
		n, err := strconv.ParseUint(count, 10, 63)
		if err != nil || n > uint64(math.MaxInt64/Day) {
			return 0, false
		}
		days, text = time.Duration(n)*Day, rest
		if rest == "" {
			return days, true
		}
	}
	rest, err := time.ParseDuration(text)
	if err != nil || rest < 0 || rest > math.MaxInt64-days {
		return 0, false
	}
	return days + rest, true
}
