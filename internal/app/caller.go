package app

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/maypok86/otter/v2"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/script"
	"github.com/synodsync/synod/protocol"
)

// Roles and attributes go into the log with each write, so they are kept small.
const (
	maxRolesBytes      = 16 << 10
	maxAttributesBytes = 16 << 10
	cacheBytes         = 16 << 20
)

// Token is what a verified token says.
type Token struct {
	Actor, Integration string
	Admin              bool
	Roles              []string
	// Claims is the whole payload, a JSON object.
	Claims []byte
}

// mapping is auth.roles and auth.attributes, of which one may be nil.
type mapping struct {
	roles, attributes *script.Rule
	cache             *otter.Cache[string, mapped]
}

type mapped struct {
	roles      []string
	attributes []byte
}

func (c *compiler) mapping(keys authKeys) {
	roles, attributes := c.rule("auth.roles", keys.Roles, script.Claims), c.rule("auth.attributes", keys.Attributes, script.Claims)
	if roles == nil && attributes == nil {
		return
	}
	c.app.mapping = &mapping{roles: roles, attributes: attributes, cache: otter.Must(&otter.Options[string, mapped]{
		MaximumWeight: cacheBytes,
		Weigher:       weigh,
		// The cache tidies up on its callers' time, and so owns no goroutine.
		Executor: func(task func()) { task() },
	})}
}

func weigh(claims string, m mapped) uint32 {
	const entryBytes, roleBytes = 200, 16
	weight := entryBytes + len(claims) + cap(m.attributes)
	for _, role := range m.roles {
		weight += roleBytes + len(role)
	}
	return uint32(weight)
}

// Caller returns who a token speaks for. Its roles are sorted and distinct. If the
// app has auth.roles, they replace the token's.
func (a *App) Caller(token Token) engine.Caller {
	caller := engine.Caller{Actor: token.Actor, Integration: token.Integration, Admin: token.Admin}
	if a.mapping != nil {
		m := a.mapping.apply(token.Claims)
		caller.Roles, caller.Attributes = m.roles, m.attributes
	}
	if a.mapping == nil || a.mapping.roles == nil {
		caller.Roles = sortedSet(token.Roles)
	}
	return caller
}

// sortedSet returns names itself if it is in order, and otherwise a copy.
func sortedSet(names []string) []string {
	for i := 1; i < len(names); i++ {
		if names[i-1] >= names[i] {
			return slices.Compact(slices.Sorted(slices.Values(names)))
		}
	}
	return names
}

func (m *mapping) apply(claims []byte) mapped {
	key := string(claims)
	result, cached := m.cache.GetIfPresent(key)
	if cached {
		return result
	}
	input := &script.Input{Claims: claims}
	if m.roles != nil {
		result.roles = rolesOf(m.roles.JSON(input))
	}
	if m.attributes != nil {
		result.attributes = attributesOf(m.attributes.JSON(input))
	}
	m.cache.Set(key, result)
	return result
}

// rolesOf grants nothing unless the value is a list of ids.
func rolesOf(value []byte) (roles []string) {
	if len(value) > maxRolesBytes || json.Unmarshal(value, &roles) != nil || len(roles) == 0 {
		return nil
	}
	if slices.ContainsFunc(roles, func(role string) bool { return protocol.CheckID(role) != nil }) {
		return nil
	}
	return slices.Clip(sortedSet(roles))
}

// attributesOf grants nothing unless the value is a dict.
func attributesOf(value []byte) []byte {
	if len(value) <= len("{}") || len(value) > maxAttributesBytes || value[0] != '{' {
		return nil
	}
	return value
}
