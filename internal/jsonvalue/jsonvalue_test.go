package jsonvalue

import (
	"math/big"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestWalk(t *testing.T) {
	var got []string
	for name, value := range Members([]byte(`{"a\n":[1,{"b":"]"}], "":{},"c":-1e5}`)) {
		got = append(got, name, string(value))
	}
	for _, item := range Items([]byte(`[[],"\"",null]`)) {
		got = append(got, string(item))
	}
	for range Items([]byte(`[]`)) {
		t.Error("an empty array has an item")
	}
	if diff := cmp.Diff([]string{"a\n", `[1,{"b":"]"}]`, "", "{}", "c", "-1e5", "[]", `"\""`, "null"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestNumbersAgreeWithRationals(t *testing.T) {
	texts := []string{
		"0", "-0", "0.0e9", "1", "1.0", "10", "1e1", "0.1E+2", "-1", "-10", "0.1", "0.01", "0.10000000000000000001",
		"3", "1.5", "0.25", "1024", "0.0009765625", "625", "1e30", "-7e-30", "12345678901234567890123", "1e400",
	}
	for _, a := range texts {
		x, _ := new(big.Rat).SetString(a)
		n := ParseNumber(a)
		if n.Integer() != x.IsInt() || ParseNumber(n.String()) != n {
			t.Errorf("%s: read as %+v", a, n)
		}
		for _, b := range texts {
			y, _ := new(big.Rat).SetString(b)
			if got := n.Compare(ParseNumber(b)); got != x.Cmp(y) {
				t.Errorf("%s against %s: %d", a, b, got)
			}
			if y.Sign() != 0 && n.MultipleOf(ParseNumber(b)) != new(big.Rat).Quo(x, y).IsInt() {
				t.Errorf("%s as a multiple of %s is wrong", a, b)
			}
		}
	}
}

func TestHugeExponents(t *testing.T) {
	huge, tiny := ParseNumber("1e99999999999999999999999"), ParseNumber("1e-999999999")
	if huge.Compare(tiny) != 1 || !huge.Integer() || tiny.Integer() || !huge.MultipleOf(ParseNumber("1024")) || huge.MultipleOf(ParseNumber("3")) {
		t.Errorf("read as %+v and %+v", huge, tiny)
	}
}
