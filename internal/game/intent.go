package game

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/internal/jsonvalue"
	"github.com/synodsync/synod/protocol"
)

// maxIntentBytes keeps the time that every replica spends on one intent short.
const maxIntentBytes = 64 << 10

// readIntent fills a struct, whose fields are required unless tagged omitzero.
func readIntent(body []byte, intent any) error {
	if len(body) > maxIntentBytes {
		return protocol.Errorf(protocol.CodeTooLarge, "the intent has %d bytes, and the limit is %d", len(body), maxIntentBytes)
	}
	if err := readJSON("the intent", body, intent); err != nil {
		return malformed("%v", err)
	}
	v := reflect.ValueOf(intent).Elem()
	for i := range v.NumField() {
		if !v.Field(i).IsZero() {
			continue
		}
		if member := v.Type().Field(i).Tag.Get("json"); !strings.HasSuffix(member, ",omitzero") {
			return malformed("the intent needs /%s", member)
		}
	}
	return nil
}

func malformed(format string, args ...any) error {
	return protocol.Errorf(protocol.CodeInvalidRequest, format, args...)
}

// wrongValue says what a value must be.
type wrongValue string

func (w wrongValue) Error() string { return "must be " + string(w) }

// readJSON decodes an object strictly. Its errors are in the game's own words.
func readJSON(what string, body []byte, into any) error {
	if jsontext.Value(body).Kind() != '{' {
		return fmt.Errorf("%s must be an object", what)
	}
	err := json.Unmarshal(body, into, json.RejectUnknownMembers(true))
	if err == nil {
		return nil
	}
	fault, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return fmt.Errorf("%s is not valid JSON", what)
	}
	want, ok := errors.AsType[wrongValue](err)
	switch {
	case errors.Is(err, json.ErrUnknownName):
		return fmt.Errorf("%s has the unknown member %.200s", what, fault.JSONPointer)
	case ok:
	case fault.GoType.Kind() == reflect.String:
		want = "a string"
	case fault.GoType.Kind() == reflect.Slice:
		want = "a list"
	default:
		want = "an object"
	}
	return fmt.Errorf("%.200s in %s %w", fault.JSONPointer, what, want)
}

// leftOut reports whether the value just read is a null member of the intent
// itself. Deeper down, in a list or among amounts, nothing is optional.
func leftOut(decoder *jsontext.Decoder, kind jsontext.Kind) bool {
	return kind == 'n' && decoder.StackDepth() == 1
}

// id names something. Its zero value is a member left out.
type id string

func (i *id) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	token, err := decoder.ReadToken()
	if err != nil || leftOut(decoder, token.Kind()) {
		return err
	}
	if token.Kind() == '"' {
		*i = id(token.String())
	}
	if protocol.CheckID(string(*i)) != nil {
		return wrongValue(fmt.Sprintf(`a string of 1 to %d bytes, with no NUL, other than "." and ".."`, protocol.MaxIDBytes))
	}
	return nil
}

// amount is a whole number. One past maxAmount is well-formed, and reads as
// tooMuch: refusing it is up to the rules.
type amount int64

func (a *amount) UnmarshalJSON(value []byte) error {
	n, ok := wholeNumber(value)
	if !ok {
		return wrongValue("a whole number, 0 or more")
	}
	*a = amount(n)
	return nil
}

// quantity is an amount above 0. Its zero value is a member left out.
type quantity int64

func (q *quantity) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	value, err := decoder.ReadValue()
	if err != nil || leftOut(decoder, value.Kind()) {
		return err
	}
	n, ok := wholeNumber(value)
	if !ok || n == 0 {
		return wrongValue("a whole number, 1 or more")
	}
	*q = quantity(n)
	return nil
}

func (q quantity) orOne() int64 { return cmp.Or(int64(q), 1) }

func wholeNumber(value jsontext.Value) (int64, bool) {
	if value.Kind() != '0' {
		return 0, false
	}
	return scaled(jsonvalue.ParseNumber(string(value)), 0)
}

// metric is any number, exactly.
type metric jsonvalue.Number

func (m *metric) UnmarshalJSON(value []byte) error {
	if jsontext.Value(value).Kind() != '0' {
		return wrongValue("a number")
	}
	*m = metric(jsonvalue.ParseNumber(string(value)))
	return nil
}

// amounts is a cost, or a part of a bundle, as JSON has it.
type amounts[N amount | quantity] map[string]N

func (a amounts[N]) tally() tally {
	counts := make([]counted, 0, len(a))
	for name, n := range a {
		counts = append(counts, counted{Name: name, Amount: int64(n)})
	}
	return newTally(counts)
}

// jsonBundle is a bundle as JSON has it.
type jsonBundle[N amount | quantity] struct {
	Currencies amounts[N] `json:"currencies"`
	Items      amounts[N] `json:"items"`
	Characters []id       `json:"characters"`
}

func (j *jsonBundle[N]) bundle() bundle {
	characters := make([]counted, len(j.Characters))
	for i, name := range j.Characters {
		characters[i] = counted{Name: string(name), Amount: 1}
	}
	return bundle{Currencies: j.Currencies.tally(), Items: j.Items.tally(), Characters: newTally(characters)}
}
