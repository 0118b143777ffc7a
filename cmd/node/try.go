package main

import (
	"crypto/rand"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/internal/app"
	"github.com/synodsync/synod/internal/disk"
	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/intake"
	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/internal/store"
	"github.com/synodsync/synod/protocol"
)

type tryCommand struct {
	Dir   string   `arg:"" help:"The app's folder, with app.yaml in it."`
	Steps []string `arg:"" name:"command" sep:"none" help:"Commands to run in turn, each followed by its intent as JSON if it has one."`
	Actor string   `default:"dev" help:"The caller."`
	Role  []string `sep:"none" placeholder:"R" help:"A role of the caller. May be repeated."`
	Space string   `default:"demo" help:"The space's name."`
}

func (c *tryCommand) Run(streams *console) error {
	compiled, err := loadApp(c.Dir)
	if err != nil {
		return err
	}
	db, err := store.Open(disk.Disk{FS: vfs.NewMem(), Log: slog.New(slog.DiscardHandler), Fail: func(err error) { panic(err) }}, "state")
	if err != nil {
		return err
	}
	defer db.Close()
	batch := db.NewBatch(store.ShardSpan(0, store.Slots-1), 0)
	defer batch.Close()
	space := batch.Space(c.Space)
	rules := compiled.WithPrint(func(line string) { fmt.Fprintf(streams.err, "print: %s\n", printable(line)) })

	for steps := c.Steps; len(steps) > 0; {
		name, intent := steps[0], ""
		if steps = steps[1:]; len(steps) > 0 && strings.HasPrefix(strings.TrimSpace(steps[0]), "{") {
			intent, steps = steps[0], steps[1:]
		}
		if err := c.step(space, rules, name, intent, streams.out); err != nil {
			return fmt.Errorf("%s: %s", printable(name), printable(err.Error()))
		}
	}
	return nil
}

func (c *tryCommand) request(rules *app.App, name string, intent []byte) (_ *engine.Request, problem *protocol.Problem) {
	request := &engine.Request{Space: c.Space, Caller: engine.Caller{Actor: c.Actor, Roles: slices.Compact(slices.Sorted(slices.Values(c.Role)))}}
	if name == protocol.PlayerSync {
		request.Sync = new(engine.Sync)
		if request.Sync.Capabilities, problem = intake.Sync(intent); request.Sync.Capabilities == nil {
			request.Sync.Capabilities = rules.Capabilities()
		}
		return request, problem
	}
	request.Call = &engine.Call{Command: name}
	request.Call.Intent, problem = intake.Intent(intent)
	request.Call.SetKey(rand.Text(), &request.Caller)
	return request, problem
}

// step runs one command, and prints its reply and the records that it wrote.
func (c *tryCommand) step(space engine.State, rules *app.App, name, intent string, out io.Writer) error {
	request, problem := c.request(rules, name, []byte(intent))
	if problem != nil {
		return problem
	}
	env := &engine.Env{Rules: rules, Time: time.Now().UnixMilli(), Seed: [16]byte([]byte(rand.Text()))}
	reply := engine.Run(space, env, request)
	if reply.Problem != nil {
		if reply.Problem.Code == protocol.CodeForbidden {
			return fmt.Errorf("%w; --role gives the caller a role", reply.Problem)
		}
		return reply.Problem
	}
	answer := render.Reply(request, &reply)
	fmt.Fprintf(out, "%s: %d\n", printable(name), answer.Status)
	if err := printJSON(out, answer.Body); err != nil || answer.Failed() || request.Sync != nil {
		return err
	}
	for _, change := range engine.GetCommit(space, reply.Space.Commit).Changes {
		if change.Record.Deleted {
			fmt.Fprintf(out, "deleted %s\n", printable(change.Collection+"/"+change.Entity))
			continue
		}
		fmt.Fprint(out, "wrote ")
		record := render.JSON(nil).Record(change.Collection, change.Entity, &change.Record, false)
		if err := printJSON(out, jsontext.Value(record)); err != nil {
			return err
		}
	}
	return nil
}
