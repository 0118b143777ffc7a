package game

import (
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// text is JSON being written. Like append, its methods return the longer text,
// and they put in the commas themselves. Snapshots and results are stored, so
// they are spelled here and not by an encoder that an upgrade could change.
type text []byte

// object starts a result.
func object() text {
	const usualBytes = 128
	return make(text, 0, usualBytes).raw("{")
}

func (t text) raw(s string) text { return append(t, s...) }

// next starts the next item of a list or an object.
func (t text) next() text {
	if last := t[len(t)-1]; last != '{' && last != '[' {
		return append(t, ',')
	}
	return t
}

func (t text) key(name string) text { return append(t.next().name(name), ':') }

// name adds a string that needs no escapes, as is true of ids and of the catalog's names.
func (t text) name(s string) text { return append(append(append(t, '"'), s...), '"') }

func (t text) quoted(s string) text {
	// The only error is for bytes that are not UTF-8, which an intent cannot hold.
	t, _ = jsontext.AppendQuote(t, s)
	return t
}

func (t text) int(n int64) text { return strconv.AppendInt(t, n, 10) }

func (t text) bool(b bool) text { return strconv.AppendBool(t, b) }

func (t text) time(millis int64) text {
	return time.UnixMilli(millis).UTC().AppendFormat(t, `"2006-01-02T15:04:05.000Z"`)
}

func (t text) timeOrNull(millis int64, set bool) text {
	if !set {
		return t.raw("null")
	}
	return t.time(millis)
}

// amounts adds a tally as an object.
func (t text) amounts(amounts tally) text {
	t = t.raw("{")
	for _, c := range amounts {
		t = t.key(c.Name).int(c.Amount)
	}
	return t.raw("}")
}

// pairs adds a tally as a list of objects with these two members.
func (t text) pairs(amounts tally, nameKey, amountKey string) text {
	t = t.raw("[")
	for _, c := range amounts {
		t = t.next().raw("{").key(nameKey).name(c.Name).key(amountKey).int(c.Amount).raw("}")
	}
	return t.raw("]")
}

// bundle names a character as often as it is counted, so the bundle must not
// have been multiplied.
func (t text) bundle(b bundle) text {
	t = t.raw("{")
	if len(b.Currencies) > 0 {
		t = t.key("currencies").amounts(b.Currencies)
	}
	if len(b.Items) > 0 {
		t = t.key("items").amounts(b.Items)
	}
	if len(b.Characters) > 0 {
		t = t.key("characters").raw("[")
		for _, c := range b.Characters {
			for range c.Amount {
				t = t.next().name(c.Name)
			}
		}
		t = t.raw("]")
	}
	return t.raw("}")
}

// outcome adds the members granted and mailed.
func (t text) outcome(o outcome) text {
	return t.key("granted").bundle(o.granted).key("mailed").bundle(bundle{Items: o.mailed})
}

// receipt adds the member receipt.
func (t text) receipt(spent tally, o outcome) text {
	return t.key("receipt").raw("{").key("spent").amounts(spent).outcome(o).raw("}")
}
