package game_test

import (
	"cmp"
	"encoding/binary"
	"log/slog"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/go-json-experiment/json"

	"github.com/synodsync/synod/internal/app"
	"github.com/synodsync/synod/internal/disk"
	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/game"
	"github.com/synodsync/synod/internal/store"
	"github.com/synodsync/synod/protocol"
)

// rules is an app that has a game, and perhaps other commands.
type rules struct {
	*app.App
	game     *game.Game
	commands map[string]*engine.Command
}

func (r *rules) Command(name string) *engine.Command { return r.commands[name] }

func (r *rules) Refresh(capability string, stored engine.Document, now int64) engine.Document {
	return r.game.Refresh(capability, stored, now)
}

// world is one player on a real store.
type world struct {
	t       testing.TB
	batch   *store.Batch
	rules   rules
	catalog string
	space   string
	caller  engine.Caller
	now     time.Time
	// seed and requests make up the seed of each request.
	seed, requests uint64
}

func sampleCatalog(t testing.TB) string {
	text, err := os.ReadFile("../../examples/apps/game/catalog.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func newWorld(t testing.TB, catalog string) *world {
	db, err := store.Open(disk.Disk{FS: vfs.NewMem(), Log: slog.New(slog.DiscardHandler), Fail: func(err error) { t.Error(err) }}, "state")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	w := &world{
		t: t, batch: db.NewBatch(store.ShardSpan(0, 1<<16-1), 1<<20), space: "player",
		caller: engine.Caller{Actor: "ann", Roles: []string{protocol.RoleServer}},
		now:    time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC),
	}
	w.deploy(catalog)
	return w
}

func (w *world) deploy(catalog string) {
	w.t.Helper()
	g, err := game.Load("catalog.yaml", catalog)
	if err != nil {
		w.t.Fatal(err)
	}
	w.catalog, w.rules = catalog, rules{App: app.Default(), game: g, commands: map[string]*engine.Command{}}
	for _, command := range g.Commands() {
		w.rules.commands[command.Name] = command
	}
}

func replaced(t testing.TB, text, old, replacement string) string {
	t.Helper()
	if !strings.Contains(text, old) {
		t.Fatalf("the catalog has no %q", old)
	}
	return strings.Replace(text, old, replacement, 1)
}

func (w *world) run(request engine.Request) engine.Reply {
	w.requests++
	env := engine.Env{Rules: &w.rules, Time: w.now.UnixMilli()}
	binary.BigEndian.PutUint64(env.Seed[:], w.seed)
	binary.BigEndian.PutUint64(env.Seed[8:], w.requests)
	request.Space, request.Caller = w.space, w.caller
	reply := engine.Run(w.batch.Space(w.space), &env, &request)
	if err := w.batch.Settle(store.Position{}); err != nil {
		w.t.Fatal(err)
	}
	return reply
}

// answer is a reply, with the code and the message of a refusal or an error.
type answer struct {
	engine.Reply
	code    protocol.Code
	message string
}

func (w *world) call(command, intent string) answer {
	return w.callWithKey(strconv.FormatUint(w.requests, 10), command, intent)
}

func (w *world) callWithKey(key, command, intent string) answer {
	call := &engine.Call{Command: command, Intent: []byte(intent)}
	call.SetKey(key, &w.caller)
	reply := w.run(engine.Request{Call: call})
	if reply.Problem != nil {
		return answer{reply, reply.Problem.Code, reply.Problem.Detail}
	}
	return answer{reply, reply.Envelope.Result.Reason, reply.Envelope.Result.Message}
}

// must runs a command that has to succeed.
func (w *world) must(command, intent string) result {
	w.t.Helper()
	a := w.call(command, intent)
	if a.code != "" {
		w.t.Fatalf("%s %.200s: %s: %s", command, intent, a.code, a.message)
	}
	return parse[result](w.t, a.Envelope.Output)
}

// script runs a function as an app's own command.
func (w *world) script(policy []string, run func(*engine.Tx, *game.Play) ([]byte, error)) answer {
	w.rules.commands["script"] = &engine.Command{Name: "script", Capabilities: policy, Run: func(tx *engine.Tx, _ []byte) ([]byte, error) {
		return run(tx, w.rules.game.Begin(tx))
	}}
	return w.call("script", "{}")
}

func (w *world) sync() {
	w.run(engine.Request{Sync: &engine.Sync{Capabilities: w.rules.game.Capabilities()}})
}

// stored returns a capability, with the starting document if it has none.
func (w *world) stored(capability string) engine.Capability {
	stored := engine.GetCapability(w.batch.Space(w.space), capability)
	if stored.Revision == 0 {
		stored.Document = w.rules.Refresh(capability, stored.Document, w.now.UnixMilli())
	}
	return stored
}

// player reads the snapshots of some capabilities, or of all, as a client would.
func (w *world) player(capabilities ...string) (p player) {
	if capabilities == nil {
		capabilities = w.rules.game.Capabilities()
	}
	for _, capability := range capabilities {
		if err := json.Unmarshal(w.stored(capability).Document.Snapshot, &p, json.MatchCaseInsensitiveNames(true), json.RejectUnknownMembers(true)); err != nil {
			w.t.Fatalf("%s: %v", capability, err)
		}
	}
	return p
}

func parse[T any](t testing.TB, text []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(text, &value, json.MatchCaseInsensitiveNames(true)); err != nil {
		t.Fatalf("%.200s: %v", text, err)
	}
	return value
}

type bundle struct {
	Currencies, Items map[string]int64
	Characters        []string
}

// result has the members of every command's result.
type result struct {
	Receipt         *result
	Spent           map[string]int64
	Granted, Mailed bundle
	Run, ID         string
	Stars           int64
	Draws           []struct {
		Grant bundle
		Rare  bool
	}
}

func (r result) receipt() result { return *cmp.Or(r.Receipt, &r) }

// player has the members of every snapshot.
type player struct {
	Balances []struct {
		Currency string
		Amount   int64
	}
	Items, Banners, Purchases, Events []struct {
		Item, Banner, Offer, Event string
		Count                      int64
	}
	Current, Max        int64
	NextAt, LastCheckIn *time.Time
	Characters          []struct {
		Character string
		Level, XP int64
	}
	TotalXP, LevelsGained, Stars, Streak int64
	Run                                  *struct {
		Run, Mission, State string
		ExpiresAt           time.Time
		Drops               *bundle
	}
	Cleared []struct {
		Mission       string
		Stars, Clears int64
	}
	Messages []struct {
		ID, Subject string
		Grant       bundle
	}
	Claimed []string
}
