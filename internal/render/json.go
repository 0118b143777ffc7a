// Package render writes the engine's rows as the JSON of package protocol.
//
// Stored values are canonical JSON already, so they are copied, never parsed.
package render

import (
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// JSON is a document being written. Like append, its methods return the longer
// document. They put in the commas themselves.
type JSON []byte

// Item starts the next item of a list.
func (j JSON) Item() JSON {
	if last := j[len(j)-1]; last != '{' && last != '[' {
		return append(j, ',')
	}
	return j
}

// Member starts a member whose name needs no escapes.
func (j JSON) Member(name string) JSON {
	return append(append(append(j.Item(), '"'), name...), '"', ':')
}

// Key starts a member whose name came from a user.
func (j JSON) Key(name string) JSON {
	return append(j.Item().String(name), ':')
}

// Raw adds text as it is.
func (j JSON) Raw(text string) JSON { return append(j, text...) }

// Value adds a value that is JSON already.
func (j JSON) Value(value []byte) JSON { return append(j, value...) }

// String adds a string.
func (j JSON) String(s string) JSON {
	// The only error is for bytes that are not UTF-8, which come out as U+FFFD.
	quoted, _ := jsontext.AppendQuote(j, s)
	return quoted
}

// Int adds an integer.
func (j JSON) Int(n int64) JSON { return strconv.AppendInt(j, n, 10) }

// Bool adds a boolean.
func (j JSON) Bool(b bool) JSON { return strconv.AppendBool(j, b) }

// Text adds a member with a string, unless the string is empty.
func (j JSON) Text(name, s string) JSON {
	if s == "" {
		return j
	}
	return j.Member(name).String(s)
}

// Optional adds a member with a JSON value, unless there is none.
func (j JSON) Optional(name string, value []byte) JSON {
	if len(value) == 0 {
		return j
	}
	return j.Member(name).Value(value)
}

// list adds a member with a list, unless the list is empty.
func list[T any](j JSON, name string, items []T, each func(JSON, *T) JSON) JSON {
	if len(items) == 0 {
		return j
	}
	j = j.Member(name).Raw("[")
	for i := range items {
		j = each(j.Item(), &items[i])
	}
	return j.Raw("]")
}
