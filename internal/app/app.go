// Package app compiles an app's files into what shards and readers run: conflict
// policies, schemas, rules, views and commands.
//
// The same files give the same [App] on every node. An App never changes, is safe
// for concurrent use, and answers in bounded time and memory whatever records,
// intents and tokens hold. A fault in the files is reported with its file and line.
package app

import (
	"maps"
	"slices"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/game"
	"github.com/synodsync/synod/internal/script"
)

// App is a compiled app. The slices that its methods return must not be changed.
type App struct {
	files map[string]string
	// slip is a likely mistake that does not keep the app from running.
	slip error

	mapping *mapping
	access  *script.Rule

	collections map[string]*collection
	// others is the collection "*", or nil.
	others *collection
	views  map[string]*View
	// scope stands for all the read rules.
	scope []byte

	game         *game.Game
	scripted     []scripted
	commands     map[string]*engine.Command
	capabilities []string

	retention  engine.Retention
	clusterIDs bool
}

// Default returns the app that runs until one is deployed.
func Default() *App {
	return &App{others: new(collection), retention: engine.DefaultRetention(), capabilities: []string{}}
}

// Files returns app.yaml and the files that it names, with plain line ends and no
// byte-order mark. Apps with equal files are the same app.
func (a *App) Files() map[string]string {
	files := make(map[string]string, len(a.files))
	maps.Copy(files, a.files)
	return files
}

// Collection implements [engine.Rules].
func (a *App) Collection(name string) engine.Collection {
	if c := a.collection(name); c != nil {
		return c
	}
	return nil
}

func (a *App) collection(name string) *collection {
	if c := a.collections[name]; c != nil {
		return c
	}
	return a.others
}

// Retention implements [engine.Rules].
func (a *App) Retention() engine.Retention { return a.retention }

// Command implements [engine.Rules].
func (a *App) Command(name string) *engine.Command { return a.commands[name] }

// Refresh implements [engine.Rules].
func (a *App) Refresh(capability string, stored engine.Document, now int64) engine.Document {
	if a.game != nil {
		// The game leaves alone what is not its own.
		return a.game.Refresh(capability, stored, now)
	}
	return stored.OrEmpty()
}

// Access applies the access rule, which an admin always passes. If the app has
// none, ruled is false.
func (a *App) Access(caller *engine.Caller, space string) (allowed, ruled bool) {
	if a.access == nil {
		return false, false
	}
	return caller.Admin || a.access.Holds(&script.Input{Subject: engine.Subject{Space: space, Caller: caller}}), true
}

// ClusterIDs reports whether a mutation's id is unique in the cluster, and not
// only in its space.
func (a *App) ClusterIDs() bool { return a.clusterIDs }

// Capabilities lists, sorted, the game's capabilities and all that commands name.
func (a *App) Capabilities() []string { return slices.Clip(a.capabilities) }

// Catalog returns the game's catalog as JSON, or nil.
func (a *App) Catalog() []byte {
	if a.game == nil {
		return nil
	}
	return a.game.Catalog()
}
