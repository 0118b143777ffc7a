package script

import (
	"errors"
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/protocol"
)

// context is a command's ctx.
type context struct {
	object
	machine *machine
	host    *Host
	tx      *engine.Tx

	auth   *auth
	game   *game
	states []state
	writes int
}

// state is a capability that the script has asked for.
type state struct {
	name string
	dict *dict
}

func (*context) String() string { return "<ctx>" }
func (*context) Type() string   { return "ctx" }

func (*context) AttrNames() []string {
	return []string{"state", "get", "put", "delete", "list", "random", "auth", "space", "now", "game"}
}

func (c *context) Attr(name string) (starlark.Value, error) {
	switch name {
	case "auth":
		if c.auth == nil {
			c.auth = &auth{machine: c.machine, caller: c.tx.Subject().Caller}
		}
		return c.auth, nil
	case "space":
		return starlark.String(c.tx.Subject().Space), nil
	case "now":
		return starlark.MakeInt64(c.tx.Now()), nil
	case "game":
		if c.host.BeginGame == nil {
			// Starlark would add a spelling hint to a NoSuchAttrError.
			return nil, errors.New("there is no ctx.game, because the app has no game")
		}
		if c.game == nil {
			c.game = &game{context: c}
		}
		return c.game, nil
	}
	return bind(c, name, c.AttrNames()), nil
}

func (c *context) invoke(m *machine, name string, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	switch name {
	case "state":
		return c.state(args, kwargs)
	case "random":
		return c.random(args, kwargs)
	}
	// What the engine counts in bytes is paid for in steps too.
	work := c.tx.Subject().Work
	before := *work
	result, err := c.records(name, args, kwargs)
	if err != nil {
		return nil, err
	}
	return result, m.spend(int(*work-before) / readBytes)
}

func (c *context) random(args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var n int64
	if err := starlark.UnpackArgs("ctx.random", args, kwargs, "n", &n); err != nil {
		return nil, err
	}
	if n <= 0 {
		return nil, errors.New("ctx.random: n must be positive")
	}
	const drawSteps = 8
	return starlark.MakeInt64(c.tx.Random(n)), c.machine.spend(drawSteps)
}

func (c *context) state(args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var name string
	if err := starlark.UnpackArgs("ctx.state", args, kwargs, "name", &name); err != nil {
		return nil, err
	}
	if err := c.machine.spend(len(c.states) / 4); err != nil {
		return nil, err
	}
	for _, held := range c.states {
		if held.name == name {
			return held.dict, nil
		}
	}
	if !c.tx.InPolicy(name) {
		return nil, fmt.Errorf("ctx.state: %q is not among the command's capabilities", name)
	}
	d, err := c.load(name)
	if err != nil {
		return nil, err
	}
	c.states = append(c.states, state{name: name, dict: d})
	return d, nil
}

func (c *context) load(name string) (*dict, error) {
	value, err := c.machine.decode(orEmptyObject(c.tx.Load(name).Snapshot), slices.Contains(c.host.GameCapabilities, name))
	if err != nil {
		return nil, err
	}
	return value.(*dict), nil
}

func (c *context) saveStates() error {
	for _, held := range c.states {
		if held.dict.frozen {
			continue
		}
		// The server adds the revision on the way out.
		if revision := held.dict.find(identity{text: "revision"}); revision != nil {
			held.dict.unlink(revision)
		}
		snapshot, err := c.machine.encode(held.dict)
		if err != nil {
			return fmt.Errorf("capability %q %w", held.name, err)
		}
		if err := c.tx.Save(held.name, engine.Document{Snapshot: snapshot}); err != nil {
			return inOwnWords(err)
		}
	}
	return nil
}

// inOwnWords drops the status from a problem, which is now the script's fault.
func inOwnWords(err error) error {
	if problem, ok := errors.AsType[*protocol.Problem](err); ok {
		return errors.New(problem.Detail)
	}
	return err
}
