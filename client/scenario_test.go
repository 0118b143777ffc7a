package client_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/client"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/protocol"
)

type scenario struct {
	Name    string `json:"name"`
	Options struct {
		Views    []string                  `json:"views"`
		Rebase   map[string]jsontext.Value `json:"rebase"`
		Slots    []string                  `json:"slots"`
		Listed   []string                  `json:"listed"`
		Policies map[string]struct {
			Required   []string `json:"required"`
			Idempotent bool     `json:"idempotent"`
		} `json:"policies"`
		MaxSlotBytes int `json:"max_slot_bytes"`
	} `json:"options"`
	Steps []step `json:"steps"`
}

type step struct {
	Do, Record, Group, Candidate, Command, Key, Capability, Actor, Hold, Task string

	Fields, Intent, Standing, Returns jsontext.Value
	Unset                             []string
	Strict                            bool
	Atomic                            *bool
	Index, Days                       int
	Server                            []exchange
	Error                             any
	Expect                            map[string]jsontext.Value
}

func TestScenarios(t *testing.T) {
	files, _ := filepath.Glob("../sdk/scenarios/*.json")
	if len(files) == 0 {
		t.Fatal("no scenario files")
	}
	for _, file := range files {
		var content struct{ Scenarios []scenario }
		data, err := os.ReadFile(file)
		expect.Must(t, err)
		expect.Must(t, json.Unmarshal(data, &content, json.MatchCaseInsensitiveNames(true), json.RejectUnknownMembers(true)))
		for _, s := range content.Scenarios {
			t.Run(strings.TrimSuffix(filepath.Base(file), ".json")+"/"+s.Name, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) { play(t, s) })
			})
		}
	}
}

type result struct {
	reply client.Reply
	err   error
}

// player is the app of a scenario.
type player struct {
	t       *testing.T
	server  *scriptedServer
	options client.Options
	path    string
	tokens  int
	space   *client.Space
	tasks   map[string]chan result

	shown, publications int
	applied             client.Applied
}

func play(t *testing.T, s scenario) {
	server := &scriptedServer{
		t: t, names: bindings{}, through: map[string]int64{}, holds: map[string]chan struct{}{},
		standing: standing{Epoch: 1, Conflicts: jsontext.Value("[]")},
	}
	p := &player{t: t, server: server, options: optionsOf(s), path: filepath.Join(t.TempDir(), "store"), tasks: map[string]chan result{}}
	p.open("ana")
	defer func() { expect.Must(t, p.space.Close()) }()
	for i, step := range s.Steps {
		server.expected, server.requests, p.shown, p.publications = slices.Clone(step.Server), 0, 0, 0
		if step.Standing != nil {
			expect.Must(t, json.Unmarshal(step.Standing, &server.standing))
		}
		step.Key = server.names.fill(step.Key)
		var got result
		background := step.Task != "" && step.Do != "await"
		if background {
			done := make(chan result, 1)
			p.tasks[step.Task] = done
			go func() { done <- p.do(step) }()
		} else {
			got = p.do(step)
		}
		synctest.Wait()
		if err := p.judge(step, got); err != nil || t.Failed() {
			t.Fatalf("step %d (%s): %v", i+1, step.Do, err)
		}
	}
}

func optionsOf(s scenario) client.Options {
	o := client.Options{Manual: true, Slots: s.Options.Slots, Listed: s.Options.Listed, MaxSlotBytes: s.Options.MaxSlotBytes, Policies: map[string]client.Policy{}}
	for _, name := range s.Options.Views {
		o.Views = append(o.Views, client.View{Name: name})
	}
	for name, policy := range s.Options.Policies {
		o.Policies[name] = client.Policy{Required: policy.Required, NotIdempotent: !policy.Idempotent}
	}
	if s.Options.Rebase != nil {
		o.Rebase = func(write client.Write, _ client.Record) []protocol.Operation {
			for i, op := range write.Operations {
				if value := s.Options.Rebase[op.Field]; value != nil {
					write.Operations[i].Value = value
				}
			}
			return write.Operations
		}
	}
	return o
}

func (p *player) open(actor string) {
	c, err := client.New(client.Config{
		Nodes: []string{"http://node.invalid"}, HTTP: &http.Client{Transport: p.server}, Attempts: 3,
		Token: func(context.Context) (string, error) { p.tokens++; return fakeToken(actor, p.tokens), nil },
	})
	expect.Must(p.t, err)
	p.space, err = c.Open("s", p.path, p.options)
	expect.Must(p.t, err)
	p.shown = -1
	p.space.Subscribe("notes", func([]client.Change) { p.shown++ })
	p.space.Projections().Subscribe(func(client.Slots) { p.publications++ })
	p.space.Projections().OnApplied(func(event client.Applied) { p.applied = event })
}

func (p *player) do(step step) (r result) {
	ctx, space := p.t.Context(), p.space
	collection, entity, _ := strings.Cut(step.Record, "/")
	options := []client.WriteOption{client.Unset(step.Unset...)}
	if step.Strict {
		options = append(options, client.Strict())
	}
	if step.Atomic != nil && !*step.Atomic {
		options = append(options, client.Partial())
	}
	switch step.Do {
	case "create":
		r.err = space.Create(collection, entity, step.Fields, options...)
	case "update":
		r.err = space.Update(collection, entity, step.Fields, options...)
	case "delete":
		r.err = space.Delete(collection, entity, options...)
	case "restore":
		r.err = space.Restore(collection, entity, options...)
	case "resolve":
		groups := space.Conflicts()
		r.err = space.Resolve(groups[slices.IndexFunc(groups, func(g protocol.Group) bool { return g.ID == step.Group })], step.Candidate)
	case "retry":
		r.err = space.Retry(space.Failed()[step.Index].ID)
	case "discard":
		r.err = space.Discard(space.Failed()[step.Index].ID)
	case "queue":
		r.err = space.Queue(step.Command, step.Intent)
	case "sync":
		r.err = space.Sync(ctx)
	case "call":
		r.reply, r.err = space.Call(ctx, step.Command, step.Intent, client.Key(step.Key))
	case "level_up":
		var intent struct {
			Character string           `json:"character"`
			Items     map[string]int64 `json:"items"`
		}
		expect.Must(p.t, json.Unmarshal(step.Intent, &intent))
		var key []client.CallOption
		if step.Key != "" {
			key = append(key, client.Key(step.Key))
		}
		_, r.err = space.Game().LevelUp(ctx, intent.Character, intent.Items, nil, key...)
	case "player_sync":
		r.err = space.Projections().Sync(ctx)
	case "reconcile":
		r.err = space.Projections().Reconcile(ctx)
	case "read":
		r.err = space.Projections().Read(ctx, step.Capability)
	case "reopen":
		r.err = space.Close()
		p.open(cmp.Or(step.Actor, "ana"))
	case "advance":
		time.Sleep(time.Duration(step.Days) * 24 * time.Hour)
	case "release":
		close(p.server.holds[step.Hold])
	case "await":
		return <-p.tasks[step.Task]
	default:
		r.err = fmt.Errorf("unknown verb %q", step.Do)
	}
	return r
}

func (p *player) judge(step step, got result) error {
	if code, named := step.Error.(string); (step.Error == nil) != (got.err == nil) || named && code != string(client.Code(got.err)) {
		return fmt.Errorf("want error %v, and got: %w", step.Error, got.err)
	}
	for _, x := range p.server.expected {
		if !x.Optional {
			return fmt.Errorf("%s never came", x.Request)
		}
	}
	if step.Returns != nil {
		returned := map[string]any{"result": got.reply.Result, "replayed": got.reply.Replayed}
		if unknown, ok := errors.AsType[*client.UnknownOutcome](got.err); ok {
			returned = map[string]any{"key": unknown.Key, "can_sync": unknown.CanSync}
		}
		if err := p.server.names.match("returns", tree(step.Returns), tree(returned)); err != nil {
			return err
		}
	}
	seen := tree(p.observe()).(map[string]any)
	for name, pattern := range step.Expect {
		want := tree(pattern)
		if err := p.server.names.match(name, want, seen[name]); err != nil {
			return err
		}
		if (name == "records" || name == "slots") && !reflect.DeepEqual(want, seen[name]) {
			return fmt.Errorf("%s is %v, want %v", name, seen[name], want)
		}
	}
	return nil
}

func (p *player) observe() map[string]any {
	records := map[string]jsontext.Value{}
	for _, record := range p.space.List("notes") {
		records[record.Entity] = record.Fields
	}
	slots, id := p.space.Projections().Get(), p.applied.ID
	if strings.HasPrefix(id, "player-sync-") {
		id = "player-sync-"
	}
	return map[string]any{
		"records": records, "status": p.space.Status().State, "lost": p.space.Lost(), "conflicts": p.space.Conflicts(),
		"pending": describe(p.space.Pending()), "failed": describe(p.space.Failed()), "unknown": describe(p.space.Unknown()),
		"slots": slots.Revisions, "snapshots": slots.Snapshots, "marked": p.space.Projections().Marked(),
		"shown": p.shown, "publications": p.publications, "requests": p.server.requests,
		"applied": map[string]any{"id": id, "applied": p.applied.Applied, "stale": p.applied.Stale, "unbound": p.applied.Unbound},
	}
}

func describe(writes []client.Write) (list []map[string]any) {
	for _, w := range writes {
		fields := map[string]jsontext.Value{}
		for _, op := range w.Operations {
			if op.Op == protocol.OpSet {
				fields[op.Field] = op.Value
			}
		}
		list = append(list, map[string]any{"kind": w.Kind, "entity": w.Entity, "command": w.Command, "fields": fields, "reason": w.Reason})
	}
	return list
}
