package main

import (
	"bufio"
	"context"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/client"
)

// recordLine is one line of an export or an import.
type recordLine struct {
	Collection string         `json:"collection"`
	Entity     string         `json:"entity"`
	Fields     jsontext.Value `json:"fields,omitzero"`
}

type exportCommand struct {
	Space      string      `arg:"" help:"The space."`
	Collection string      `arg:"" optional:"" help:"Only this collection."`
	Part       viewFlags   `embed:""`
	Remote     remoteFlags `embed:""`
}

func (e *exportCommand) Run(ctx context.Context, streams *console) error {
	return e.Remote.withClient(ctx, func(c *client.Client) error {
		options := e.Part.options()
		options.Manual = true
		space, err := c.Open(e.Space, client.InMemory, options)
		if err != nil {
			return err
		}
		defer space.Close()
		if err := readSpace(ctx, space, streams); err != nil {
			return err
		}
		out, records := bufio.NewWriter(streams.out), space.List(e.Collection)
		if len(records) == 0 {
			// A misspelt name looks just like an empty space or collection.
			_, _ = fmt.Fprintln(streams.err, "There are no such records to export.")
		}
		for _, record := range records {
			if err := printLine(out, recordLine{record.Collection, record.Entity, record.Fields}); err != nil {
				return err
			}
		}
		return out.Flush()
	})
}

// readSpace makes a first sync, which ends with all records as of one moment.
func readSpace(ctx context.Context, space *client.Space, streams *console) error {
	shown := newProgress(streams.err, "Reading", 0)
	defer shown.clear()
	defer space.Subscribe("", func(changes []client.Change) {
		for _, change := range changes {
			_, _ = shown.Write(change.Fields)
		}
	})()
	return syncPatiently(ctx, space, false)
}
