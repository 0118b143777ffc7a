package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/client"
	"github.com/synodsync/synod/protocol"
)

const (
	dataAttempts  = 5
	byteOrderMark = "\ufeff"
)

// withClient runs work on the Go client, and makes its error one printable line.
func (f remoteFlags) withClient(ctx context.Context, work func(*client.Client) error) error {
	r, err := f.open()
	if err != nil {
		return err
	}
	defer r.close()
	token := func(context.Context) (string, error) { return r.token() }
	c, err := client.New(client.Config{Nodes: []string{f.URL}, Token: token, HTTP: r.client, Attempts: dataAttempts})
	if err != nil {
		return err
	}
	if err = work(c); err == nil {
		return nil
	}
	unknown, isUnknown := errors.AsType[*client.UnknownOutcome](err)
	if _, unreachable := errors.AsType[*url.Error](err); !isUnknown && (unreachable || ctx.Err() != nil) {
		return r.explain(ctx, err, replyTimeout)
	}
	if isUnknown && unknown.Key != "" {
		err = fmt.Errorf("%w; it is safe to run again with --key %s", err, unknown.Key)
	}
	return errors.New(printable(err.Error() + violations(err)))
}

func violations(err error) (text string) {
	if problem, ok := errors.AsType[*protocol.Problem](err); ok {
		for _, v := range problem.Violations {
			if !strings.Contains(problem.Detail, v.Message) {
				text += fmt.Sprintf("; %s: %s", v.Path, v.Message)
			}
		}
	}
	return text
}

// printLine writes one line that cannot act on a terminal, and means the same.
func printLine(out io.Writer, value any) error {
	line, err := json.Marshal(value, json.Deterministic(true))
	if err == nil {
		_, err = io.WriteString(out, printable(string(line))+"\n")
	}
	return err
}

// objectArgument reads a JSON object from an argument, or from standard input for "-".
func objectArgument(name, text string, in io.Reader) (jsontext.Value, error) {
	data := []byte(text)
	if text == "-" {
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

// syncPatiently rides out an election or a restart. Until the cluster has been
// reached, a failure to connect is more likely a wrong address.
func syncPatiently(ctx context.Context, space *client.Space, reached bool) error {
	for attempt := 1; ; attempt++ {
		err := space.Sync(ctx)
		passing := reached
		switch client.Code(err) {
		case "":
		case protocol.CodeUnavailable, protocol.CodeOverloaded, protocol.CodeOutcomeUnknown:
			passing = true
		default:
			passing = false
		}
		if err == nil || !passing || attempt == dataAttempts {
			return err
		}
		select {
		case <-time.After(time.Duration(attempt) * time.Second):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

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
