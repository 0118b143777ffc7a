package fsm

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/synodsync/synod/internal/app"
	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/store"
)

// ErrOtherApp says that a request was authorised by another version of the app
// than the shard runs, and was not carried out.
var ErrOtherApp = errors.New("the shard runs another version of the app")

// Running is a shard's settings, with its app compiled.
type Running struct {
	Settings
	Rules *app.App
}

// Outcome is the result of a request. That of a deployment is nil, and that of
// any command that could not run is an error.
type Outcome struct {
	Request *engine.Request
	Reply   engine.Reply
}

// Watcher hears of what can be read anew. It must not block.
type Watcher interface {
	SpacesChanged(names []string)
	AllChanged()
}

// Spaces is the [Machine] of a shard: it runs the engine on its spaces.
type Spaces struct {
	apps    *Apps
	watcher Watcher
	running atomic.Pointer[Running]

	// What has been applied since the last call of Committed.
	changed  []string
	deployed bool
}

// NewSpaces returns the machine of one shard.
func NewSpaces(apps *Apps, watcher Watcher) *Spaces {
	return &Spaces{apps: apps, watcher: watcher}
}

// Running returns settings at least as new as any view opened before the call,
// so old rules never judge new records.
func (s *Spaces) Running() *Running { return s.running.Load() }

// Load implements [Machine].
func (s *Spaces) Load(view *store.View) error {
	var settings Settings
	view.Own(store.TagSettings, &settings)
	if err := s.run(settings); err != nil {
		return err
	}
	s.watcher.AllChanged()
	return nil
}

func (s *Spaces) run(settings Settings) error {
	rules, err := s.apps.Compile(&settings.App)
	if err != nil {
		return fmt.Errorf("compile version %d of the app: %w", settings.App.Version, err)
	}
	s.running.Store(&Running{Settings: settings, Rules: rules})
	return nil
}

// Apply implements [Machine].
func (s *Spaces) Apply(batch *store.Batch, stamp Stamp, encoded []byte) any {
	var command Command
	if _, err := command.UnmarshalMsg(encoded); err != nil {
		return fmt.Errorf("decode command: %w", err)
	}
	running := s.Running()
	switch {
	case command.Deploy != nil:
		return s.deploy(batch, running.Settings, command.Deploy)
	case command.App != running.App.Version || running.App.Closed != (command.Load != nil):
		return ErrOtherApp
	case command.Load != nil:
		s.load(batch, running, command.Load)
		return nil
	}
	request := command.Request
	env := engine.Env{Rules: running.Rules, Epoch: running.App.Epoch, Time: stamp.Time, Seed: stamp.Seed, Ordinal: stamp.Ordinal}
	mark := batch.Mark()
	outcome := &Outcome{Request: request, Reply: engine.Run(batch.Space(request.Space), &env, request)}
	if batch.Mark() != mark {
		s.changed = append(s.changed, request.Space)
	}
	return outcome
}

func (s *Spaces) deploy(batch *store.Batch, settings Settings, deployment *Deployment) error {
	if deployment.Version <= settings.App.Version {
		return nil
	}
	settings.App = *deployment
	if err := s.run(settings); err != nil {
		return err
	}
	batch.PutOwn(store.TagSettings, &settings)
	s.deployed = true
	return nil
}

func (s *Spaces) load(batch *store.Batch, running *Running, load *Load) {
	if running.Cleared != running.App.Version {
		next := *running
		next.Cleared = running.App.Version
		batch.ClearSpaces()
		batch.PutOwn(store.TagSettings, &next.Settings)
		s.running.Store(&next)
	}
	for _, row := range load.Rows {
		batch.PutPortable(row.Space, row.Key, row.Value)
	}
}

// Committed implements [Machine].
func (s *Spaces) Committed() {
	if s.deployed {
		s.watcher.AllChanged()
	} else if len(s.changed) > 0 {
		s.watcher.SpacesChanged(s.changed)
	}
	clear(s.changed)
	s.changed, s.deployed = s.changed[:0], false
}
