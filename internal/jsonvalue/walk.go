// Package jsonvalue looks into JSON that is known to be valid, one level at a
// time and without copying it.
//
// Numbers are compared by their exact decimal value, in a time that depends on
// how they are written and not on how large they are.
package jsonvalue

import (
	"bytes"
	"iter"

	"github.com/go-json-experiment/json/jsontext"
)

// Members yields the names and values of an object, in the order written.
func Members(object []byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		decoder := enter(object)
		for name := next(decoder, object); name != nil; name = next(decoder, object) {
			if !yield(Text(name), next(decoder, object)) {
				return
			}
		}
	}
}

// Items yields the values of an array, with their indexes.
func Items(array []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		decoder := enter(array)
		for i := 0; ; i++ {
			if item := next(decoder, array); item == nil || !yield(i, item) {
				return
			}
		}
	}
}

// Text returns the content of a string.
func Text(quoted []byte) string {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return string(quoted[1 : len(quoted)-1])
	}
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(quoted)), quoted)
	return string(text)
}

// enter returns nil for an empty container, which needs no decoder.
func enter(container []byte) *jsontext.Decoder {
	if len(container) <= len("[]") {
		return nil
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(container), jsontext.AllowDuplicateNames(true))
	_, _ = decoder.ReadToken()
	return decoder
}

// next returns nil at the end. Its result is part of container, so it stays
// valid when the decoder moves on.
func next(decoder *jsontext.Decoder, container []byte) []byte {
	if decoder == nil {
		return nil
	}
	if kind := decoder.PeekKind(); kind == '}' || kind == ']' {
		return nil
	}
	value, err := decoder.ReadValue()
	if err != nil {
		return nil
	}
	end := int(decoder.InputOffset())
	return container[end-len(value) : end : end]
}
