package auth

import (
	"math"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/protocol"
)

// latestSeconds is the end of the year 9999. A later time is almost surely in
// milliseconds, and would make a token that never expires.
const latestSeconds = 253_402_300_799

// claims reads a payload's members one by one, and keeps the first fault.
// A member that is null counts as absent.
type claims struct {
	members map[string]jsontext.Value
	err     error
}

func parseClaims(payload jsontext.Value) (*claims, error) {
	c := new(claims)
	if err := json.Unmarshal(payload, &c.members); err != nil || c.members == nil {
		return nil, refuse("the token is malformed: its payload must be a JSON object in UTF-8, with no name repeated")
	}
	return c, nil
}

func (c *claims) fail(format string, args ...any) {
	if c.err == nil {
		c.err = refuse(format, args...)
	}
}

func (c *claims) has(name string) bool {
	value, ok := c.members[name]
	return ok && value.Kind() != 'n'
}

func (c *claims) require(name, meaning string) {
	if !c.has(name) {
		c.fail("the token has no %s claim, which gives %s", name, meaning)
	}
}

func (c *claims) decode(name, kind string, into any) {
	if c.has(name) && json.Unmarshal(c.members[name], into) != nil {
		c.fail("the token's %s claim must be %s", name, kind)
	}
}

func (c *claims) text(name string) (s string) {
	c.decode(name, "a string", &s)
	return s
}

func (c *claims) flag(name string) (b bool) {
	c.decode(name, "true or false", &b)
	return b
}

func (c *claims) list(name string) (l []string) {
	c.decode(name, "a list of strings", &l)
	return l
}

func (c *claims) id(name string) string {
	id := c.text(name)
	if err := protocol.CheckID(id); err != nil && c.has(name) {
		c.fail("the token's %s claim %v", name, err)
	}
	return id
}

func (c *claims) time(name string) time.Time {
	if !c.has(name) {
		return time.Time{}
	}
	var seconds float64
	c.decode(name, "a number of seconds since 1970", &seconds)
	if seconds < 0 || seconds > latestSeconds {
		c.fail("the token's %s claim is out of range: it counts seconds since 1970, not milliseconds", name)
		return time.Time{}
	}
	return time.UnixMilli(int64(math.Round(seconds * 1000))).UTC()
}

func (c *claims) audiences() (l []string) {
	if c.members["aud"].Kind() == '"' {
		return []string{c.text("aud")}
	}
	c.decode("aud", "a string or a list of strings", &l)
	return l
}
