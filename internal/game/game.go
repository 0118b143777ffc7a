// Package game holds the built-in game commands, driven by a catalog.
//
// A command is a function of the catalog, the transaction and the intent alone,
// so replicas agree. No amount leaves the range from 0 to 2^53 − 1, nothing that
// is granted is lost, and no refusal depends on a draw. A [Game] never changes
// once it is loaded, and may be shared by any number of goroutines.
package game

import (
	"maps"
	"slices"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/strictyaml"
)

// Game is a checked catalog with the commands that it drives.
type Game struct {
	catalog     *catalog
	catalogJSON []byte
	// starting has the document of a new player for each capability.
	starting map[string]engine.Document
}

// Load reads a catalog. Its error is a [*strictyaml.Error].
func Load(path, text string) (*Game, error) {
	var file catalogFile
	if err := strictyaml.Decode(path, text, &file); err != nil {
		return nil, err
	}
	c, err := checkCatalog(path, &file)
	if err != nil {
		return nil, err
	}
	var whole strictyaml.JSON
	if err := strictyaml.Decode(path, text, &whole); err != nil {
		return nil, err
	}
	if string(whole.Text) == "null" {
		whole.Text = []byte("{}")
	}
	return &Game{catalog: c, catalogJSON: slices.Clip(whole.Text), starting: startingDocuments(c)}, nil
}

// Capabilities lists the game's capabilities, sorted.
func (g *Game) Capabilities() []string { return slices.Sorted(maps.Keys(g.starting)) }

// Catalog returns the catalog as JSON, with the keys of its file.
func (g *Game) Catalog() []byte { return g.catalogJSON }

// Refresh returns the starting document for a zero one, and otherwise the stored
// one as it should be at this time, under this catalog. If nothing is due, that
// is stored itself. So is a document that the game did not write.
func (g *Game) Refresh(capability string, stored engine.Document, now int64) engine.Document {
	switch {
	case blank(stored):
		if document, ours := g.starting[capability]; ours {
			return document
		}
		return stored.OrEmpty()
	case capability == capEconomy:
		return refreshWallet(g.catalog, stored)
	case capability == capStamina:
		return refreshStamina(g.catalog, stored, now)
	}
	return stored
}

func startingDocuments(c *catalog) map[string]engine.Document {
	coins := &wallet{Balances: slices.Clone(c.starter.Currencies)}
	coins.list(c)
	team := new(roster)
	for _, character := range c.starter.Characters {
		team.recruit(character.Name)
	}
	energy := new(stamina)
	energy.advance(c.stamina, 0)

	documents := map[string]engine.Document{}
	for _, r := range []row{
		team, coins, new(engagement), &inventory{Items: c.starter.Items}, new(mailbox),
		new(missions), new(pity), new(progression), new(rewards), energy,
	} {
		documents[r.capability()] = encode(r)
	}
	return documents
}
