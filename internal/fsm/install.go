package fsm

import (
	"context"
	"io"

	"github.com/hashicorp/raft"

	"github.com/synodsync/synod/internal/store"
)

// FoundingIndex is the position of a new group's state. No entry 1 ever exists,
// so a replica that starts empty always begins with a snapshot.
const FoundingIndex = 2

// Found gives a new group its members and settings, durably and in one write.
// Nothing may be applying.
func (f *FSM) Found(members raft.Configuration, settings func(*store.Batch)) error {
	settings(f.batch)
	f.position = store.Position{
		Index: FoundingIndex, Term: 1,
		Configuration: raft.EncodeConfiguration(members), ConfigurationIndex: FoundingIndex,
	}
	if err := f.settle(0); err != nil {
		return err
	}
	if err := f.Sync(); err != nil {
		return err
	}
	return f.load()
}

// Stage receives another replica's export, without touching the state.
func (f *FSM) Stage(export io.Reader) (*store.Staged, error) {
	return f.config.DB.Stage(f.config.Span, export)
}

// Install replaces the state with a staged one. Nothing may be applying.
func (f *FSM) Install(staged *store.Staged) error {
	f.writeBacklog()
	f.installing.Lock()
	defer f.installing.Unlock()
	f.batch.Forget()
	if err := staged.Install(); err != nil {
		return err
	}
	return f.load()
}

// Sync makes what has been applied durable, so that its entries can be trimmed.
func (f *FSM) Sync() error {
	if err := f.awaitWrite(context.Background()); err != nil {
		return err
	}
	return f.config.DB.Sync()
}
