package main

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/client"
	"github.com/synodsync/synod/protocol"
)

// These commands make one request each, and keep no replica.

type getCommand struct {
	Space      string      `arg:"" help:"The space."`
	Collection string      `arg:"" help:"The collection."`
	Entity     string      `arg:"" help:"The record's id."`
	Remote     remoteFlags `embed:""`
}

func (g *getCommand) Run(ctx context.Context, streams *console) error {
	return g.Remote.withClient(ctx, func(c *client.Client) error {
		record, err := c.Direct(g.Space).Get(ctx, g.Collection, g.Entity)
		if err != nil {
			return err
		}
		return printLine(streams.out, record)
	})
}

type putCommand struct {
	Space      string      `arg:"" help:"The space."`
	Collection string      `arg:"" help:"The collection."`
	Entity     string      `arg:"" help:"The record's id."`
	Fields     string      `arg:"" help:"All of the record's fields as a JSON object, or - for standard input."`
	IfVersion  *uint32     `env:"-" placeholder:"N" help:"Write only if the record has this version; 0 means that it must not exist."`
	Key        string      `env:"-" help:"An idempotency key, which makes running this again safe."`
	Remote     remoteFlags `embed:""`
}

func (p *putCommand) Run(ctx context.Context, streams *console) error {
	return p.Remote.withClient(ctx, func(c *client.Client) error {
		fields, err := objectArgument("fields", p.Fields, streams.in)
		if err != nil {
			return err
		}
		version := int64(-1)
		if p.IfVersion != nil {
			version = int64(*p.IfVersion)
		}
		result, err := c.Direct(p.Space).Put(ctx, p.Collection, p.Entity, fields, version, client.Key(p.Key))
		if err != nil {
			return err
		}
		return printLine(streams.out, result)
	})
}

type callCommand struct {
	Space   string      `arg:"" help:"The space."`
	Command string      `arg:"" help:"The command, such as shop/purchase."`
	Intent  string      `arg:"" optional:"" default:"{}" help:"The intent as a JSON object, or - for standard input."`
	Key     string      `env:"-" help:"An idempotency key, which makes running this again safe."`
	Remote  remoteFlags `embed:""`
}

func (k *callCommand) Run(ctx context.Context, streams *console) error {
	return k.Remote.withClient(ctx, func(c *client.Client) error {
		intent, err := objectArgument("intent", k.Intent, streams.in)
		if err != nil {
			return err
		}
		envelope, err := c.Direct(k.Space).Call(ctx, k.Command, intent, client.Key(k.Key))
		if err != nil {
			return err
		}
		if k.Command == protocol.PlayerSync {
			// A sync has no key, so its reply does not say whether it was replayed.
			return printLine(streams.out, struct {
				Schema      int                   `json:"schema"`
				Projections []protocol.Projection `json:"projections"`
			}{envelope.Schema, envelope.Projections})
		}
		return printLine(streams.out, envelope)
	})
}

// objectArgument reads a JSON object from an argument, or from standard input for "-".
func objectArgument(name, text string, in io.Reader) (jsontext.Value, error) {
	data := []byte(text)
	if text == standardStream {
		var err error
		if data, err = io.ReadAll(io.LimitReader(in, 2*protocol.MaxBodyBytes)); err != nil {
			return nil, err
		}
	}
	object := jsontext.Value(bytes.TrimPrefix(data, []byte(byteOrderMark)))
	if err := object.Compact(jsontext.AllowDuplicateNames(false), jsontext.AllowInvalidUTF8(false)); err != nil {
		return nil, fmt.Errorf("the %s must be a JSON object, quoted for the shell: %w", name, err)
	}
	if object.Kind() != '{' {
		return nil, fmt.Errorf(`the %s must be a JSON object, such as '{"title": "Milk"}'`, name)
	}
	return object, nil
}
