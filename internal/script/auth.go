package script

import (
	"slices"

	"go.starlark.net/starlark"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/protocol"
)

// auth is the caller. Its roles and attributes are converted when first used.
type auth struct {
	object
	machine           *machine
	caller            *engine.Caller
	roles, attributes starlark.Value
}

func (*auth) String() string      { return "<auth>" }
func (*auth) Type() string        { return "auth" }
func (*auth) AttrNames() []string { return []string{"actor", "attributes", "integration", "roles"} }

func (a *auth) Attr(name string) (value starlark.Value, err error) {
	switch name {
	case "actor":
		return starlark.String(a.caller.Actor), nil
	case "integration":
		return starlark.String(a.caller.Integration), nil
	case "roles":
		if a.roles == nil {
			a.roles, err = a.listRoles()
		}
		return a.roles, err
	case "attributes":
		if a.attributes == nil {
			a.attributes, err = a.machine.decode(orEmptyObject(a.caller.Attributes), true)
		}
		return a.attributes, err
	}
	return nil, nil
}

func (a *auth) listRoles() (starlark.Value, error) {
	caller := a.caller
	if err := a.machine.spend(2 * len(caller.Roles)); err != nil {
		return nil, err
	}
	roles := make([]starlark.Value, len(caller.Roles))
	for i, role := range caller.Roles {
		roles[i] = starlark.String(role)
	}
	if i, found := slices.BinarySearch(caller.Roles, protocol.RoleServer); caller.Admin && !found {
		roles = slices.Insert(roles, i, starlark.Value(starlark.String(protocol.RoleServer)))
	}
	list := starlark.NewList(roles)
	if list.Freeze(); caller.Admin {
		a.machine.everyRole = list
	}
	return list, nil
}

func orEmptyObject(raw []byte) []byte {
	if len(raw) == 0 {
		return []byte("{}")
	}
	return raw
}
