package http

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/gorilla/mux"

	"github.com/synodsync/synod/protocol"
)

// The readers here note a fault in exchange.problem, and return a zero value.

func (x *exchange) note(problem *protocol.Problem) {
	if x.problem == nil {
		x.problem = problem
	}
}

func (x *exchange) invalid(format string, args ...any) {
	x.note(protocol.Errorf(protocol.CodeInvalidRequest, format, args...))
}

func (x *exchange) checkID(id, what, where string) string {
	if err := protocol.CheckID(id); err != nil {
		x.invalid("the %s %s %v", what, where, err)
	}
	return id
}

func (x *exchange) pathID(name string) string {
	// The server has parsed the whole path already.
	id, _ := url.PathUnescape(mux.Vars(x.r)[name])
	return x.checkID(id, name, "in the path")
}

func (x *exchange) query() url.Values {
	if x.params == nil && x.r.URL.RawQuery != "" {
		var err error
		if x.params, err = url.ParseQuery(x.r.URL.RawQuery); err != nil {
			x.invalid("the query is malformed: %.300v", err)
		}
	}
	return x.params
}

func (x *exchange) param(name string) string {
	values := x.query()[name]
	if len(values) > 1 {
		x.invalid("the query has %.300q twice", name)
	}
	if len(values) == 0 {
		return ""
	}
	return values[0]
}

// paramID returns "" for an id that was left out.
func (x *exchange) paramID(name string) string {
	if id := x.param(name); id != "" {
		return x.checkID(id, name, "in the query")
	}
	return ""
}

// choice reports whether a parameter is yes rather than no, which is the default.
func (x *exchange) choice(name, no, yes string) bool {
	value := x.param(name)
	if value != "" && value != no && value != yes {
		x.invalid("%s must be %s or %s", name, no, yes)
	}
	return value == yes
}

func (x *exchange) stale() bool   { return x.choice("consistency", "linearizable", "stale") }
func (x *exchange) origins() bool { return x.choice("origins", "false", "true") }

// number reads a whole number of at least least, lowered to most.
func (x *exchange) number(name string, fallback, least, most int) int {
	text := x.param(name)
	if text == "" {
		return fallback
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < least {
		x.invalid("%s must be a whole number of at least %d", name, least)
	}
	return min(n, most)
}

func (x *exchange) limit() int {
	return x.number("limit", protocol.DefaultPageLimit, 1, protocol.MaxPageLimit)
}

// header reports whether the request has a header, which it may have only once.
func (x *exchange) header(name string) (value string, present bool) {
	values := x.r.Header[name]
	if len(values) > 1 {
		x.invalid("the request has two %s headers", name)
	}
	if len(values) == 0 {
		return "", false
	}
	return values[0], true
}

func (x *exchange) idempotencyKey() string {
	if key, present := x.header(protocol.HeaderIdempotencyKey); present {
		return x.checkID(key, protocol.HeaderIdempotencyKey, "header")
	}
	return ""
}

func (x *exchange) epoch() *int64 {
	text, present := x.header(protocol.HeaderEpoch)
	if !present {
		return nil
	}
	epoch, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		x.invalid("the %s header must be a whole number", protocol.HeaderEpoch)
	}
	return &epoch
}

// knownCapabilities returns nil if the client has not said which it knows.
func (x *exchange) knownCapabilities() (names []string) {
	for _, line := range x.r.Header[protocol.HeaderCapabilities] {
		for name := range strings.SplitSeq(line, ",") {
			if name = strings.TrimSpace(name); name != "" {
				names = append(names, name)
			}
		}
	}
	return names
}
