package intake_test

import (
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/protocol"
)

const maxDetailBytes = 2 << 10

// fill returns a body of nearly the largest size, with item repeated between
// start and end. A $ in item stands for a new name each time.
func fill(start, item, end string) []byte {
	body := append(make([]byte, 0, protocol.MaxBodyBytes), start...)
	before, after, named := strings.Cut(item, "$")
	for i := int64(0); len(body)+len(item)+len(end)+8 < protocol.MaxBodyBytes; i++ {
		if body = append(body, before...); named {
			body = append(strconv.AppendInt(body, i, 36), after...)
		}
	}
	return append(body, end...)
}

// What a body costs is counted in bytes allocated, which unlike time does not
// depend on the machine. Work that grew faster than the body would show in it.
func TestHostileBodies(t *testing.T) {
	const (
		valid       = `{"mutations":[{"id":"m","replica":"r","sequence":1,"collection":"c","entity":"e","kind":"update",`
		value, done = valid + `"operations":[{"op":"set","field":"f","value":`, `}]}]}`
	)
	deep, undeep := strings.Repeat(`{"b":0,"a":`, 63), strings.Repeat(`}`, 63)
	for _, test := range []struct {
		name, parser, start, item, end string
		status, maxTimesBody           int
	}{
		{"brackets", "push", value, `[`, ``, 400, 1},
		{"one number", "push", value, `9`, done, 413, 1},
		{"one name", "push", `{"`, `x`, `":1}`, 400, 16},
		{"mutations", "push", `{"mutations":[`, `{},`, `{}]}`, 413, 1},
		{"empty operations", "push", valid + `"operations":[`, `{},`, `{}]}]}`, 200, 1},
		{"broken operations", "push", valid + `"operations":[`, `{"field":"a"},`, `{}]}]}`, 200, 40},
		{"operations", "push", valid + `"operations":[`, `{"op":"unset","field":"$"},`, `{"op":"unset","field":"_"}]}]}`, 200, 32},
		{"candidates", "push", valid + `"resolution":{"candidates":[`, `"",`, `""]}}]}`, 413, 4},
		{"numbers that grow", "push", value + `[`, `1e40,`, `0]` + done, 413, 16},
		{"fields that grow", "put", `{`, `"$":[` + strings.Repeat(`1e40,`, 99) + `0],`, `"_":0}`, 413, 16},
		{"fractions", "push", value + `[`, `1.5,`, `0]` + done, 200, 16},
		{"exponents", "push", value + `[`, `1e0,`, `0]` + done, 200, 40},
		{"members out of order", "push", value + deep + `{`, `"$":0,`, `"":0}` + undeep + done, 200, 128},
		{"fields", "put", `{`, `"$":0,`, `"_":0}`, 413, 12},
		{"unsets", "patch", `{"unset":[`, `"a",`, `"a"]}`, 413, 12},
	} {
		t.Run(test.name, func(t *testing.T) {
			body := fill(test.start, test.item, test.end)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			got, problem := parsers[test.parser](body)
			runtime.ReadMemStats(&after)
			if problem == nil {
				problem = &protocol.Problem{Status: 200}
			}
			if request, ok := got.(engine.Request); ok && problem.Status == 200 {
				if encoded, err := request.MarshalMsg(nil); err != nil || len(encoded) > protocol.MaxBodyBytes {
					t.Errorf("the request takes %d bytes of the log: %v", len(encoded), err)
				}
			}
			if problem.Status != test.status || len(problem.Detail) > maxDetailBytes {
				t.Errorf("got %d with %d bytes of detail, want %d: %.200s", problem.Status, len(problem.Detail), test.status, problem.Detail)
			}
			if times := int(after.TotalAlloc-before.TotalAlloc) / len(body); times >= test.maxTimesBody {
				t.Errorf("it allocated %d times its size, want under %d", times, test.maxTimesBody)
			}
		})
	}
}
