package app_test

import (
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/synodsync/synod/internal/app"
	"github.com/synodsync/synod/internal/disk"
	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/intake"
	"github.com/synodsync/synod/internal/store"
)

func sampleFiles(t testing.TB, name string) map[string]string {
	t.Helper()
	files, err := app.Read("../../examples/apps/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func compile(t testing.TB, files map[string]string) *app.App {
	t.Helper()
	compiled, err := app.Compile(files)
	if err != nil {
		t.Fatal(err)
	}
	return compiled
}

func manifest(t testing.TB, text string) *app.App {
	t.Helper()
	return compile(t, map[string]string{"app.yaml": text})
}

// scripted is an app whose command "run" has the given body, from line 2 of s.star.
func scripted(t testing.TB, body string) *app.App {
	t.Helper()
	return compile(t, map[string]string{
		"app.yaml": `
collections:
  things: {read: 'False', write: 'False'}
  strict: {schema: {required: [title]}}
commands:
  run: {run: 's.star:run', capabilities: [b, a]}`,
		"s.star": function("run", body) + "SHARED = {'list': [1]}\n",
	})
}

func function(name, body string) string {
	return "def " + name + "(ctx, intent):\n  " + strings.ReplaceAll(body, "\n", "\n  ") + "\n"
}

// space is one space on a store in memory.
type space struct {
	t      testing.TB
	batch  *store.Batch
	state  engine.State
	env    engine.Env
	caller engine.Caller
}

func newSpace(t testing.TB, rules *app.App) *space {
	t.Helper()
	db, err := store.Open(disk.Disk{FS: vfs.NewMem(), Log: slog.New(slog.DiscardHandler), Fail: func(err error) { t.Error(err) }}, "state")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	batch := db.NewBatch(store.ShardSpan(0, store.Slots-1), 1<<20)
	return &space{t: t, batch: batch, state: batch.Space("s"), env: engine.Env{Rules: rules, Time: 1_800_000_000_000}, caller: engine.Caller{Actor: "ana"}}
}

func (s *space) run(request engine.Request) engine.Reply {
	s.env.Ordinal++
	request.Space, request.Caller = "s", s.caller
	return engine.Run(s.state, &s.env, &request)
}

func (s *space) request(command, intent string) engine.Request {
	s.t.Helper()
	canonical, problem := intake.Intent([]byte(intent))
	if problem != nil {
		s.t.Fatal(problem)
	}
	return engine.Request{Call: &engine.Call{Command: command, Intent: canonical, Key: strconv.Itoa(int(s.env.Ordinal))}}
}

// call returns a command's outcome on one line.
func (s *space) call(command, intent string) string {
	s.t.Helper()
	return outcome(s.run(s.request(command, intent)))
}

func (s *space) put(collection, entity, fields string) string {
	s.t.Helper()
	operations, problem := intake.Put([]byte(fields))
	if problem != nil {
		s.t.Fatal(problem)
	}
	return outcome(s.run(engine.Request{Write: &engine.Write{Collection: collection, Entity: entity, Operations: operations}}))
}

func outcome(reply engine.Reply) string {
	if problem := reply.Problem; problem != nil {
		return fmt.Sprintf("%s: %s", problem.Code, problem.Detail)
	}
	if result := reply.Envelope.Result; result.Refused() {
		return fmt.Sprintf("refused %s: %s", result.Reason, result.Message)
	}
	line := "ok " + string(reply.Envelope.Output)
	for _, p := range reply.Envelope.Projections {
		line += fmt.Sprintf(" %s@%d%s", p.Capability, p.Revision, p.Snapshot)
	}
	return strings.TrimSpace(line)
}

// wantText takes a wanted line that ends in "…" as a prefix.
func wantText(t testing.TB, got, want string) {
	t.Helper()
	if prefix, open := strings.CutSuffix(want, "…"); got != want && (!open || !strings.HasPrefix(got, prefix)) {
		t.Errorf("got  %.400s\nwant %s", got, want)
	}
}
