package script

import (
	"fmt"

	"go.starlark.net/starlark"
)

// playSteps is the price of a call to the game, beside the work that it counts.
const playSteps = 200

// game is ctx.game.
type game struct {
	object
	context *context
	play    Play
}

func (*game) String() string      { return "<game>" }
func (*game) Type() string        { return "game" }
func (*game) AttrNames() []string { return []string{"grant", "spend"} }

func (g *game) Attr(name string) (starlark.Value, error) { return bind(g, name, g.AttrNames()), nil }

func (g *game) invoke(m *machine, name string, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var argument starlark.Value
	parameter := "bundle"
	if name == "spend" {
		parameter = "cost"
	}
	if err := starlark.UnpackArgs(name, args, kwargs, parameter, &argument); err != nil {
		return nil, err
	}
	encoded, err := m.encode(argument)
	if err != nil {
		return nil, fmt.Errorf("%s: the %s %w", name, parameter, err)
	}
	if err := m.spend(playSteps + len(encoded)/2); err != nil {
		return nil, err
	}
	if g.play == nil {
		g.play = g.context.host.BeginGame(g.context.tx)
	}
	outcome, work := []byte("null"), g.context.tx.Subject().Work
	before := *work
	if name == "spend" {
		err = g.play.Spend(encoded)
	} else {
		outcome, err = g.play.Grant(encoded)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, inOwnWords(err))
	}
	if err := m.spend(int(*work-before) / stepBytes); err != nil {
		return nil, err
	}
	if err := g.reload(); err != nil {
		return nil, err
	}
	return m.decode(outcome, false)
}

// reload brings up to date the game's capabilities that the script holds.
func (g *game) reload() error {
	for _, held := range g.context.states {
		if held.dict.frozen {
			fresh, err := g.context.load(held.name)
			if err != nil {
				return err
			}
			*held.dict = *fresh
		}
	}
	return nil
}
