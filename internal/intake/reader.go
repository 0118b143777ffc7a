// Package intake turns request bodies into the engine's requests.
//
// It reads JSON strictly, applies the limits and makes values canonical, once,
// on the node that took the request. Every error is a [protocol.Problem] that
// names the place in the body. What it returns may point into the body.
package intake

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/internal/canonical"
	"github.com/synodsync/synod/protocol"
)

// reader walks a body. After its first problem, it reads only zero values. A
// null counts as a member left out, except as a field's value.
type reader struct {
	decoder jsontext.Decoder
	buffer  bytes.Buffer
	problem *protocol.Problem
	// valueBytes is the size of the values so far, which may outgrow their body.
	valueBytes int
}

// maxNames bounds the fields of a plain write and the candidates of a resolution,
// each of which takes far more memory than it takes of the body. It is well above
// what a record or a group may hold, so that their own limits answer first.
const maxNames = 1 << 16

var readers = sync.Pool{New: func() any { return new(reader) }}

// read runs walk over a body that must be one JSON object.
func read(body []byte, walk func(*reader)) *protocol.Problem {
	r := readers.Get().(*reader)
	defer readers.Put(r)
	r.buffer, r.problem = *bytes.NewBuffer(bytes.TrimPrefix(body, []byte("\ufeff"))), nil
	r.decoder.Reset(&r.buffer)
	r.valueBytes = 0

	if r.decoder.PeekKind() == 'n' {
		r.fail(protocol.CodeInvalidRequest, "must be an object, not null")
	}
	walk(r)
	if r.problem == nil {
		if _, err := r.decoder.ReadToken(); !errors.Is(err, io.EOF) {
			r.fail(protocol.CodeInvalidRequest, "goes on after its end")
		}
	}
	return r.problem
}

// fail records a problem with the value read last.
func (r *reader) fail(code protocol.Code, format string, args ...any) {
	if r.problem == nil {
		r.problem = protocol.Errorf(code, "%s %s", place(r.decoder.StackPointer()), fmt.Sprintf(format, args...))
	}
}

func place(pointer jsontext.Pointer) string {
	if pointer == "" {
		return "the body"
	}
	return fmt.Sprintf("%.300s", pointer)
}

func (r *reader) check(err error) bool {
	if err == nil || r.problem != nil {
		return r.problem == nil
	}
	var syntax *jsontext.SyntacticError
	switch {
	case !errors.As(err, &syntax):
		r.problem = protocol.Errorf(protocol.CodeInvalidRequest, "the body is empty; it must be a JSON object")
	case errors.Is(err, jsontext.ErrDuplicateName):
		r.problem = protocol.Errorf(protocol.CodeInvalidRequest, "%s is repeated", place(syntax.JSONPointer))
	default:
		r.problem = protocol.Errorf(protocol.CodeInvalidRequest, "%s is not valid JSON at byte %d: %v", place(syntax.JSONPointer), syntax.ByteOffset, syntax.Err)
	}
	return false
}

func (r *reader) raw() []byte {
	if r.problem != nil {
		return nil
	}
	value, err := r.decoder.ReadValue()
	r.check(err)
	return value
}

// expect reports whether the next value is of the wanted kind. It passes over a
// null, and fails on anything else.
func (r *reader) expect(want jsontext.Kind) bool {
	if r.problem != nil {
		return false
	}
	got := r.decoder.PeekKind()
	if got == want || got == 'f' && want == 't' {
		return true
	}
	if r.raw(); got != 'n' {
		r.fail(protocol.CodeInvalidRequest, "must be %s, not %s", kindName(want), kindName(got))
	}
	return false
}

func kindName(kind jsontext.Kind) string {
	return map[jsontext.Kind]string{'{': "an object", '[': "a list", '"': "a string", '0': "a number", 't': "a boolean", 'f': "a boolean"}[kind]
}

// within calls each for every member or item of an object or a list.
func (r *reader) within(open, end jsontext.Kind, each func() bool) {
	if !r.expect(open) {
		return
	}
	_, err := r.decoder.ReadToken()
	for r.check(err) && r.decoder.PeekKind() != end {
		if !each() {
			return
		}
	}
	if r.problem == nil {
		_, err = r.decoder.ReadToken()
		r.check(err)
	}
}

// members yields each name of an object. The caller reads its value.
func (r *reader) members() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		r.within('{', '}', func() bool {
			name := r.raw()
			return r.problem == nil && yield(unquote(name))
		})
	}
}

// items yields each index of a list. The caller reads the item.
func (r *reader) items() iter.Seq[int] {
	return func(yield func(int) bool) {
		i := -1
		r.within('[', ']', func() bool { i++; return yield(i) })
	}
}

func unquote(valid []byte) []byte {
	if bytes.IndexByte(valid, '\\') < 0 {
		return valid[1 : len(valid)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, valid)
	return text
}

// count fails if the name read last is one too many.
func (r *reader) count(names int, what string) {
	if names > maxNames {
		r.fail(protocol.CodeTooLarge, "is past the limit of %d %s", maxNames, what)
	}
}

func (r *reader) unknown() {
	r.fail(protocol.CodeInvalidRequest, "is not a known member")
}

func (r *reader) text() string {
	if !r.expect('"') {
		return ""
	}
	if value := r.raw(); r.problem == nil {
		return string(unquote(value))
	}
	return ""
}

func (r *reader) optionalInteger() *int64 {
	if !r.expect('0') {
		return nil
	}
	n, err := strconv.ParseInt(string(r.value()), 10, 64)
	if err != nil {
		r.fail(protocol.CodeInvalidRequest, "must be a whole number that fits in 64 bits")
	}
	return &n
}

func (r *reader) integer() int64 {
	if n := r.optionalInteger(); n != nil {
		return *n
	}
	return 0
}

func (r *reader) optionalBoolean() *bool {
	if !r.expect('t') {
		return nil
	}
	return new(string(r.raw()) == "true")
}

// value reads any JSON, in its canonical form.
func (r *reader) value() []byte {
	written := r.raw()
	if r.problem != nil {
		return nil
	}
	value, err := canonical.Value(written)
	switch r.valueBytes += len(value); {
	case r.valueBytes > protocol.MaxBodyBytes:
		r.problem = protocol.Errorf(protocol.CodeTooLarge, "the body %v", canonical.ErrTooLong)
	case errors.Is(err, canonical.ErrNumberTooLong), errors.Is(err, canonical.ErrTooLong):
		r.fail(protocol.CodeTooLarge, "%v", err)
	case err != nil:
		r.fail(protocol.CodeInvalidRequest, "%v", err)
	}
	return value
}
