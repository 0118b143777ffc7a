package main

import (
	"context"
	"errors"
	"io"

	"github.com/synodsync/synod/client"
	"github.com/synodsync/synod/protocol"
)

// viewFlags choose the part of a space that is read.
type viewFlags struct {
	View  string            `env:"-" help:"Only the records in this view of the app."`
	Param map[string]string `env:"-" mapsep:"none" placeholder:"NAME=VALUE" help:"A parameter of the view."`
}

func (f viewFlags) options() client.Options {
	return client.Options{Views: []client.View{{Name: f.View, Params: f.Param}}}
}

type watchCommand struct {
	Space      string      `arg:"" help:"The space."`
	Collection string      `arg:"" optional:"" help:"Only this collection."`
	Part       viewFlags   `embed:""`
	Remote     remoteFlags `embed:""`
}

// watchLine is a record as it is now, or the news that it has gone.
type watchLine struct {
	recordLine
	Version int64 `json:"version"`
	Gone    bool  `json:"gone,omitzero"`
}

func (w *watchCommand) Run(ctx context.Context, streams *console) error {
	return w.Remote.withClient(ctx, func(c *client.Client) error {
		space, err := c.Open(w.Space, client.InMemory, w.Part.options())
		if err != nil {
			return err
		}
		defer space.Close()
		// A wrong address, token or view ends the command here. Later outages are ridden out.
		if err := syncPatiently(ctx, space, false); err != nil {
			return err
		}
		watching, stop := context.WithCancelCause(ctx)
		defer stop(nil)
		space.SubscribeStatus(func(status client.Status) {
			if status.State == client.Denied || client.Code(status.Err) == protocol.CodeUnauthenticated {
				stop(status.Err)
			}
		})
		space.Subscribe(w.Collection, func(changes []client.Change) {
			if err := printChanges(streams.out, changes); err != nil {
				stop(err)
			}
		})
		if <-watching.Done(); errors.Is(ctx.Err(), context.Canceled) {
			return nil
		}
		return context.Cause(watching)
	})
}

func printChanges(out io.Writer, changes []client.Change) error {
	for _, change := range changes {
		if err := printLine(out, watchLine{recordLine{change.Collection, change.Entity, change.Fields}, change.Version, change.Gone}); err != nil {
			return err
		}
	}
	return nil
}
