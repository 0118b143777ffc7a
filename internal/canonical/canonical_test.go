package canonical_test

import (
	"bytes"
	"errors"
	"math/big"
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/internal/canonical"
	"github.com/synodsync/synod/protocol"
)

func zeros(n int) string { return strings.Repeat("0", n) }
func nines(n int) string { return strings.Repeat("9", n) }

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

// These forms are stored and fingerprinted. No row may ever change.
var forms = []struct{ written, want string }{
	{`null`, `null`},
	{`false`, `false`},

	{`""`, `""`},
	{`"\u0041\/\u00E9"`, `"A/é"`},
	{`"\ud83d\ude00"`, `"😀"`},
	{`"\u0008\u0009\u000A\u000c\u000d\u0022\u005c"`, `"\b\t\n\f\r\"\\"`},
	{`"\u0000\u001F"`, `"\u0000\u001f"`},
	{`"\u003c\u0026\u007f\u2028"`, "\"<&\x7f\u2028\""},
	{"[\"<&\x7f\u2028\"]", "[\"<&\x7f\u2028\"]"},
	{`"e\u0301"`, "\"e\u0301\""},
	{`"1.0"`, `"1.0"`},

	{`0`, `0`},
	{`-0`, `0`},
	{`-0.00e-7`, `0`},
	{`1.0`, `1`},
	{`10E-1`, `1`},
	{`1e+02`, `100`},
	{`-12.50`, `-12.5`},
	{`-12.5`, `-12.5`},
	{`0.0125e3`, `12.5`},
	{`9007199254740993`, `9007199254740993`},
	{`0.1000000000000000000000001`, `0.1000000000000000000000001`},
	{`1e-6`, `0.000001`},
	{`0.000001`, `0.000001`},
	{`0.0000001`, `1e-7`},
	{`-0.00000012`, `-1.2e-7`},
	{`10.0000001`, `10.0000001`},
	{`1e40`, `1` + zeros(40)},
	{`1` + zeros(40), `1` + zeros(40)},
	{`1` + zeros(41), `1e41`},
	{`12e41`, `1.2e42`},
	{`1e400`, `1e400`},
	{`10e` + nines(30), `1e1` + zeros(30)},
	{nines(128), nines(128)},
	// The usual form of these would pass the limit.
	{nines(100) + `e30`, `9.` + nines(99) + `e129`},
	{nines(125) + `e50`, nines(125) + `e50`},

	{"[ 1.0 ,\r\n\t[ ] , { } ]", `[1,[],{}]`},
	{`[2,1]`, `[2,1]`},
	{`{"b":{"d":1e0,"c":"\u0041"},"\u0061":null,"":0}`, `{"":0,"a":null,"b":{"c":"A","d":1}}`},
	// Names sort by UTF-16 code units.
	{`{"\ufb33":1,"😀":2,"a":3,"B":4}`, "{\"B\":4,\"a\":3,\"😀\":2,\"\ufb33\":1}"},
	{nested(64), nested(64)},
}

func TestForms(t *testing.T) {
	for _, form := range forms {
		if got, err := canonical.Value([]byte(form.written)); err != nil || string(got) != form.want {
			t.Errorf("Value(%s) = %s, %v, want %s", form.written, got, err, form.want)
		}
	}
}

func TestLimits(t *testing.T) {
	for written, want := range map[string]error{
		nested(65):                  canonical.ErrTooDeep,
		`{"a":` + nested(64) + `}`:  canonical.ErrTooDeep,
		nines(129):                  canonical.ErrNumberTooLong,
		`[1.` + zeros(127) + `]`:    canonical.ErrNumberTooLong,
		`{"a":-` + nines(128) + `}`: canonical.ErrNumberTooLong,
		`[` + strings.Repeat(`1e40,`, protocol.MaxBodyBytes/40) + `0]`: canonical.ErrTooLong,
	} {
		if _, err := canonical.Value([]byte(written)); !errors.Is(err, want) {
			t.Errorf("Value(%.40s…) fails with %v, want %v", written, err, want)
		}
	}
}

// exact is a number in lowest terms.
type exact string

// meaning decodes a value with none of the code under test. ok is false if a
// number's exponent is too large to work with.
func meaning(decoder *jsontext.Decoder) (value any, ok bool) {
	token, _ := decoder.ReadToken()
	switch token.Kind() {
	case '0':
		if _, exponent, _ := strings.Cut(strings.ToLower(token.String()), "e"); len(exponent) > 4 {
			return nil, false
		}
		n, _ := new(big.Rat).SetString(token.String())
		return exact(n.String()), true
	case '[', '{':
		list, items, members := token.Kind() == '[', []any{}, map[any]any{}
		for decoder.PeekKind() != ']' && decoder.PeekKind() != '}' {
			item, ok := meaning(decoder)
			if !ok {
				return nil, false
			}
			items = append(items, item)
		}
		_, _ = decoder.ReadToken()
		if list {
			return items, true
		}
		for i := 0; i < len(items); i += 2 {
			members[items[i]] = items[i+1]
		}
		return members, true
	default:
		return token.Kind().String() + token.String(), true
	}
}

func FuzzValue(f *testing.F) {
	for _, form := range forms {
		f.Add([]byte(form.written))
	}
	f.Fuzz(func(t *testing.T, written []byte) {
		if written = bytes.Trim(written, " \t\r\n"); !jsontext.Value(written).IsValid() {
			return
		}
		once, err := canonical.Value(bytes.Clone(written))
		if errors.Is(err, canonical.ErrTooDeep) || errors.Is(err, canonical.ErrNumberTooLong) {
			return
		}
		if err != nil || !jsontext.Value(once).IsValid() {
			t.Fatalf("Value(%s) = %s, %v", written, once, err)
		}
		// Inside a list it takes the long way, which must agree with the short ones.
		for _, wrap := range []func([]byte) string{func(v []byte) string { return string(v) }, func(v []byte) string { return "[" + string(v) + "]" }} {
			if twice, err := canonical.Value([]byte(wrap(once))); !errors.Is(err, canonical.ErrTooDeep) && string(twice) != wrap(once) {
				t.Fatalf("%s became %s, and then %s, %v", written, wrap(once), twice, err)
			}
		}
		if jsontext.Value(written).Kind() == '0' && !bytes.ContainsAny(written, "eE") && len(written) <= protocol.MaxNumberChars-2 {
			if respelt, err := canonical.Value([]byte(string(written) + "e0")); !bytes.Equal(respelt, once) {
				t.Fatalf("%s became %s, but with e0 it became %s, %v", written, once, respelt, err)
			}
		}
		before, small := meaning(jsontext.NewDecoder(bytes.NewReader(written)))
		after, stillSmall := meaning(jsontext.NewDecoder(bytes.NewReader(once)))
		if small && stillSmall && !reflect.DeepEqual(before, after) {
			t.Fatalf("%s became %s, which is another value", written, once)
		}
	})
}
