package cluster

import (
	"context"
	"errors"
	"io"

	"github.com/synodsync/synod/internal/app"
	"github.com/synodsync/synod/internal/backup"
	"github.com/synodsync/synod/internal/fsm"
	"github.com/synodsync/synod/internal/query"
	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/internal/store"
	"github.com/synodsync/synod/protocol"
)

// Restore loads a backup into a cluster with no commits. From its first row until
// its end the cluster is closed, and it stays so if the restore is cut short.
func (n *Node) Restore(ctx context.Context, file io.Reader) render.Answer {
	restored, err := n.restore(ctx, file)
	if err != nil {
		return n.answerFor(err, false)
	}
	return render.Encode(restored)
}

func (n *Node) restore(ctx context.Context, file io.Reader) (restored protocol.Restored, err error) {
	known, problem := n.awaitServing(ctx)
	if problem != nil {
		return restored, problem
	}
	// Looking first spares a cluster in use from being closed even for a moment.
	if !known.App.Closed {
		if err := n.checkEmpty(ctx); err != nil {
			return restored, err
		}
	}
	reader, err := backup.NewReader(file, store.Format)
	if err != nil {
		return restored, protocol.Errorf(protocol.CodeInvalidRequest, "%v", err)
	}
	if len(reader.Header.App) > 0 {
		if _, err := app.Compile(reader.Header.App); err != nil {
			return restored, err
		}
	}
	closed, err := n.takeRestoreStep(ctx, &restoreStep{Phase: phaseClose})
	if err != nil {
		return restored, err
	}
	restored, err = n.fill(ctx, closed, reader)
	return restored, n.cutShort(err)
}

// cutShort keeps the error of a restore that has begun from saying that nothing was applied.
func (n *Node) cutShort(err error) error {
	if err == nil {
		return nil
	}
	switch problem := n.problemFor(err, false); problem.Code {
	case protocol.CodeOverloaded, protocol.CodeUnavailable, protocol.CodeDiskFull:
		return protocol.Errorf(protocol.CodeOutcomeUnknown, "the restore stopped with %s; the cluster stays closed until it is run again", problem.Code)
	default:
		return problem
	}
}

// fill loads a backup into the closed cluster, and opens it.
func (n *Node) fill(ctx context.Context, closed restoreState, reader *backup.Reader) (restored protocol.Restored, err error) {
	version := closed.Version
	if !closed.Dirty {
		if err := n.claimEmpty(ctx, version); err != nil {
			return restored, err
		}
	}
	l := loader{node: n, version: version, epoch: reader.Header.Epoch, pending: make([]fsm.Load, len(n.shards))}
	if err := l.load(ctx, reader); err != nil {
		return restored, err
	}
	finish := &restoreStep{Phase: phaseOpen, Version: version, Files: fsm.Files(reader.Header.App), Epoch: max(n.config.Now().UnixMilli(), l.epoch+1)}
	state, err := n.takeRestoreStep(ctx, finish)
	return protocol.Restored{Epoch: state.Epoch, Spaces: l.spaces}, err
}

// claimEmpty lets the shards take rows if they have no commits, and otherwise
// opens the cluster again as it was.
func (n *Node) claimEmpty(ctx context.Context, version int64) error {
	err := n.checkEmpty(ctx)
	if err == nil {
		_, err = n.takeRestoreStep(ctx, &restoreStep{Phase: phaseLoad, Version: version})
	} else if problem, ok := errors.AsType[*protocol.Problem](err); ok && problem.Code == protocol.CodeNotEmpty {
		// If this fails too, running the restore again gets here again.
		_, _ = n.takeRestoreStep(ctx, &restoreStep{Phase: phaseOpen, Version: version, Files: n.known.Load().App.Files})
	}
	return err
}

func (n *Node) checkEmpty(ctx context.Context) error {
	for _, g := range n.shards {
		asking, cancel := context.WithTimeout(ctx, Patience)
		page, err := n.spacesOf(asking, g, &query.Query{Kind: query.KindSpaces, Limit: 1})
		cancel()
		if err != nil {
			return err
		}
		if len(page) > 0 {
			return protocol.Errorf(protocol.CodeNotEmpty, "space %q has commits, and a restore needs a cluster with none", page[0].Name)
		}
	}
	return nil
}

// restoreState answers a step of a restore.
type restoreState struct {
	Version int64 `json:"version"`
	Epoch   int64 `json:"epoch"`
	Dirty   bool  `json:"dirty"`
}

// takeRestoreStep returns once every shard has taken the step.
func (n *Node) takeRestoreStep(ctx context.Context, step *restoreStep) (state restoreState, err error) {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	if err := decode(n.amendDirectory(ctx, &amendment{Restore: step}), &state); err != nil {
		return state, err
	}
	return state, n.spread(ctx, state.Version)
}

func (d *directory) restore(step *restoreStep) (restoreState, *protocol.Problem) {
	app := &d.App
	switch repeated := step.Phase == phaseOpen && !app.Closed && app.Version == step.Version+1; {
	case step.Phase == phaseClose:
		app.Version, app.Closed = app.Version+1, true
	case repeated:
	case app.Version != step.Version:
		return restoreState{}, protocol.Errorf(protocol.CodeNotEmpty, "another restore has begun since this one did")
	case step.Phase == phaseLoad:
		d.Dirty = true
	default:
		epoch := app.Epoch
		if d.Dirty {
			epoch = max(step.Epoch, epoch+1)
		}
		d.App, d.Dirty = fsm.Deployment{Version: app.Version + 1, Files: step.Files, Epoch: epoch}, false
	}
	return restoreState{Version: app.Version, Epoch: app.Epoch, Dirty: d.Dirty}, nil
}
