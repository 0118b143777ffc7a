// Package game holds the built-in game commands, driven by a catalog.
package game

import (
	"errors"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/strictyaml"
)

// Game is a checked catalog with the commands that it drives.
type Game struct{}

// Load reads a catalog. Its error is a [*strictyaml.Error].
func Load(path, text string) (*Game, error) {
	return new(Game), strictyaml.Decode(path, text, new(strictyaml.JSON))
}

// Commands lists the game's commands by name.
func (*Game) Commands() []*engine.Command { return nil }

// Capabilities lists the game's capabilities by name.
func (*Game) Capabilities() []string {
	return []string{"characters", "economy", "engagement", "inventory", "mail", "missions", "pity", "progression", "rewards", "stamina"}
}

// Catalog returns the catalog as JSON.
func (*Game) Catalog() []byte { return []byte("{}") }

// Refresh implements [engine.Rules] for the game's capabilities.
func (*Game) Refresh(capability string, stored engine.Document, now int64) engine.Document {
	return engine.Defaults{}.Refresh(capability, stored, now)
}

// Play is the game's rules within one command.
type Play struct{}

// Begin starts a command's play. Call it once for each command.
func (*Game) Begin(*engine.Tx) *Play { return new(Play) }

// Spend takes a cost, given as JSON.
func (*Play) Spend([]byte) error { return errors.ErrUnsupported }

// Grant gives a bundle, given as JSON, and returns {"granted":…,"mailed":…}.
func (*Play) Grant([]byte) (outcome []byte, err error) { return nil, errors.ErrUnsupported }
