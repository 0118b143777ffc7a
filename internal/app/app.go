// Package app compiles an app's files into the rules that shards and readers run.
package app

import (
	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/protocol"
)

// App is a compiled app.
type App struct{ engine.Defaults }

// Token is what a verified token says.
type Token struct {
	Actor, Integration string
	Admin              bool
	Roles              []string
	Claims             []byte
}

// View narrows a pull to some records of one collection.
type View struct{ Collection string }

// Default returns the app that runs until one is deployed.
func Default() *App { return new(App) }

// Compile checks and compiles an app's files.
func Compile(map[string]string) (*App, error) {
	return nil, protocol.Errorf(protocol.CodeInvalidRequest, "app.yaml:1: apps cannot be compiled yet")
}

// Read returns app.yaml and the files that it names.
func Read(string) (map[string]string, error) {
	return nil, protocol.Errorf(protocol.CodeInvalidRequest, "app.yaml:1: apps cannot be read yet")
}

// Files returns the app's normalised texts.
func (*App) Files() map[string]string { return map[string]string{} }

// WithPrint returns the app with its scripts' print going to the given function.
func (a *App) WithPrint(func(string)) *App { return a }

// Caller returns who a token speaks for.
func (*App) Caller(t Token) engine.Caller {
	return engine.Caller{Actor: t.Actor, Integration: t.Integration, Admin: t.Admin, Roles: t.Roles}
}

// Access applies the access rule, if there is one.
func (*App) Access(*engine.Caller, string) (allowed, ruled bool) { return false, false }

// View returns nil if the app has no such view.
func (*App) View(string) *View { return nil }

// Matches reports whether a record is in the view.
func (*View) Matches(engine.Subject, *engine.Record, map[string]string) bool { return true }

// Scope stands for the rules that decide what a reader sees.
func (*App) Scope(*engine.Caller, *View) []byte { return nil }

// ClusterIDs reports whether a mutation id is unique in the cluster.
func (*App) ClusterIDs() bool { return false }

// Commands lists the app's commands by name.
func (*App) Commands() []protocol.Command {
	return []protocol.Command{{Name: protocol.PlayerSync, Capabilities: []string{}, Idempotent: true}}
}

// Capabilities lists the app's capabilities by name.
func (*App) Capabilities() []string { return nil }

// Catalog returns the game's catalog as JSON, or nil.
func (*App) Catalog() []byte { return nil }
