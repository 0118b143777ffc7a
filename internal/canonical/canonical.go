// Package canonical gives each JSON value one spelling, so that values are equal
// exactly when their bytes are.
//
// The spelling is that of RFC 8785, except that numbers keep their exact decimal
// value. It is stored and fingerprinted, so it must never change.
package canonical

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/protocol"
)

// Errors for values past the limits.
var (
	ErrTooDeep       = fmt.Errorf("is nested more than %d deep", protocol.MaxValueDepth)
	ErrNumberTooLong = fmt.Errorf("has a number of more than %d characters", protocol.MaxNumberChars)
	ErrTooLong       = fmt.Errorf("has more than %d bytes once its numbers are written out", protocol.MaxBodyBytes)
)

// Value returns the canonical form of one valid JSON value with no white space
// around it. The result may be value itself.
func Value(value []byte) ([]byte, error) {
	switch kind := jsontext.Value(value).Kind(); {
	case kind == '0':
		return number(value)
	case kind != '{' && kind != '[' && bytes.IndexByte(value, '\\') < 0:
		return value, nil
	}
	exact, err := rewriteNumbers(value)
	if err != nil {
		return nil, err
	}
	return jsontext.AppendFormat(make([]byte, 0, len(exact)), exact, jsontext.ReorderRawObjects(true))
}

// rewriteNumbers makes each number canonical, and checks the depth on the way.
func rewriteNumbers(value []byte) ([]byte, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value), jsontext.AllowDuplicateNames(true))
	rewritten, copied := make([]byte, 0, len(value)), 0
	for {
		if decoder.PeekKind() == '0' {
			written, err := decoder.ReadValue()
			if err != nil {
				return nil, err
			}
			exact, err := number(written)
			if err != nil {
				return nil, err
			}
			end := int(decoder.InputOffset())
			rewritten = append(append(rewritten, value[copied:end-len(written)]...), exact...)
			// 1e40 takes ten times as many bytes in full.
			if copied = end; len(rewritten) > max(copied, protocol.MaxBodyBytes) {
				return nil, ErrTooLong
			}
			continue
		}
		switch _, err := decoder.ReadToken(); {
		case errors.Is(err, io.EOF):
			return append(rewritten, value[copied:]...), nil
		case err != nil:
			return nil, err
		case decoder.StackDepth() > protocol.MaxValueDepth:
			return nil, ErrTooDeep
		}
	}
}
