package client_test

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/client"
	"github.com/synodsync/synod/internal/auth"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/protocol"
)

var manual = client.Options{Manual: true}

func reasons(writes []client.Write) (list []string) {
	for _, w := range writes {
		list = append(list, w.Entity+" "+string(w.Reason))
	}
	return list
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func TestFaultsFromTheField(t *testing.T) {
	t.Parallel()
	cluster := startCluster(t, 1)
	// as returns a client whose next token has the identity that is stored at that time.
	as := func(t *testing.T, id *atomic.Pointer[auth.Identity]) *client.Client {
		return connect(t, client.Config{Nodes: cluster.URLs(), Token: func(context.Context) (string, error) { return cluster.Token(*id.Load()), nil }})
	}
	identity := func(space string, roles ...string) *atomic.Pointer[auth.Identity] {
		id := new(atomic.Pointer[auth.Identity])
		id.Store(&auth.Identity{Actor: "ana", Spaces: []string{space}, Roles: roles})
		return id
	}
	ana := as(t, identity("*"))

	t.Run("a refused write blocks no later one", func(t *testing.T) {
		s := open(t, ana, "verdicts", client.InMemory, manual)
		expect.Must(t, s.Create("tasks", "good", object{"title": "A"}))
		expect.Must(t, s.Create("tasks", "invalid", object{}))
		expect.Must(t, s.Create("secrets", "forbidden", object{}))
		expect.Must(t, s.Update("tasks", "good", object{"x": 1}, client.Unset("x")))
		expect.Must(t, s.Update("tasks", "good", object{"title": "B"}))
		syncUp(t, s)
		equal(t, reasons(s.Failed()), []string{"invalid invalid_entity_state", "forbidden forbidden", "good invalid_mutation"})
		equal(t, contents(s, "")(), []string{`good{"title":"B"}`})
	})

	t.Run("a backlog ten times the limit drains", func(t *testing.T) {
		s := open(t, ana, "backlog", client.InMemory, client.Options{Manual: true, Views: []client.View{{Name: "open"}}})
		text := strings.Repeat("x", protocol.MaxBodyBytes/8)
		for i := range 80 {
			expect.Must(t, s.Create("notes", fmt.Sprint(i), object{"text": text}))
			if i == 40 {
				expect.Must(t, s.Create("notes", "oversize", object{"text": strings.Repeat(text, 9)}))
			}
		}
		syncUp(t, s)
		equal(t, reasons(s.Failed()), []string{"oversize too_large"})
		equal(t, s.Status(), client.Status{State: client.UpToDate, Failed: 1})
		_, err := ana.Direct("backlog").Get(t.Context(), "notes", "79")
		expect.Must(t, err)
	})

	t.Run("revoked data leaves, and offline work stays", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "store")
		reopen := func(id *atomic.Pointer[auth.Identity]) *client.Space { return open(t, as(t, id), "roles", path) }
		s := reopen(identity("roles", "spy"))
		expect.Must(t, s.Create("secrets", "plan", object{}))
		syncUp(t, s)
		expect.Must(t, s.Close())
		s = reopen(identity("roles"))
		await(t, nil, contents(s, ""))
		expect.Must(t, s.Close())

		id := identity("another")
		s = reopen(id)
		expect.Must(t, s.Create("notes", "draft", object{}))
		await(t, client.Denied, func() client.State { return s.Status().State })
		equal(t, len(s.Pending()), 1)
		id.Store(identity("roles", "spy").Load())
		await(t, []string{"draft{}", "plan{}"}, contents(s, ""))
		await(t, client.Status{State: client.UpToDate}, s.Status)
	})

	t.Run("a record that leaves a view goes", func(t *testing.T) {
		s := open(t, ana, "views", client.InMemory, client.Options{Views: []client.View{{Name: "open"}}})
		expect.Must(t, s.Create("tasks", "t", object{"title": "A"}))
		await(t, client.Status{State: client.UpToDate}, s.Status)
		_, err := ana.Direct("views").Put(t.Context(), "tasks", "t", object{"title": "A", "done": true}, 1)
		expect.Must(t, err)
		await(t, nil, contents(s, "tasks"))
	})

	t.Run("a conflict is seen on both devices, and resolved with its held fields", func(t *testing.T) {
		a, b := open(t, ana, "conflict", client.InMemory), open(t, ana, "conflict", client.InMemory, manual)
		expect.Must(t, a.Create("notes", "n", object{"title": "A"}))
		syncUp(t, a, b)
		expect.Must(t, a.Update("notes", "n", object{"title": "B"}))
		expect.Must(t, b.Update("notes", "n", object{"title": "C", "tag": 1}))
		syncUp(t, a, b)
		await(t, b.Conflicts(), a.Conflicts)
		conflict := a.Conflicts()[0]
		expect.Must(t, a.Resolve(conflict, conflict.Candidates[1].ID))
		syncUp(t, a, b)
		equal(t, contents(b, "notes")(), []string{`n{"tag":1,"title":"C"}`})
		equal(t, b.Status(), client.Status{State: client.UpToDate})
	})

	t.Run("a store from a backup repeats nothing", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "store")
		s := open(t, ana, "backup", path, manual)
		expect.Must(t, s.Create("notes", "a", object{}))
		old, err := os.ReadFile(path)
		expect.Must(t, err)
		expect.Must(t, s.Create("notes", "b", object{}))
		syncUp(t, s)
		expect.Must(t, s.Close())
		expect.Must(t, os.WriteFile(path, old, 0o600))
		s = open(t, ana, "backup", path, manual)
		expect.Must(t, s.Create("notes", "c", object{}))
		syncUp(t, s)
		equal(t, contents(s, "")(), []string{"a{}", "b{}", "c{}"})
		equal(t, s.Status(), client.Status{State: client.UpToDate})
	})

	t.Run("an erasure is noticed after a restart", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "store")
		s := open(t, ana, "erased", path, manual)
		expect.Must(t, s.Create("notes", "a", object{}))
		syncUp(t, s)
		expect.Must(t, s.Create("notes", "b", object{}))
		expect.Must(t, s.Close())
		_, err := testcluster.Call[protocol.History](t.Context(), cluster.Client, 0, testcluster.Request{Method: http.MethodDelete, Path: "/v1/spaces/erased"})
		expect.Must(t, err)
		s = open(t, ana, "erased", path, manual)
		syncUp(t, s)
		equal(t, contents(s, "")(), nil)
	})

	t.Run("every game helper fills the slots", func(t *testing.T) { playGame(t, as(t, identity("*", "server"))) })
}

func playGame(t *testing.T, c *client.Client) {
	options := client.Options{Slots: client.GameSlots()}
	s, other, ctx := open(t, c, "player", client.InMemory, options), open(t, c, "player", client.InMemory, options), t.Context()
	game := s.Game()
	check := func(_ any, err error) { t.Helper(); expect.Must(t, err) }
	expect.Must(t, s.Projections().Load(ctx))
	equal(t, len(s.Projections().Get().Revisions), 10)
	_, err := game.Purchase(ctx, "potion_pack", 1, client.Cost{"gold": 99})
	equal(t, client.Code(err), "price_changed")
	sale, err := game.Purchase(ctx, "potion_pack", 2, client.Cost{"gold": 200})
	expect.Must(t, err)
	equal(t, sale.Receipt.Granted.Items, map[string]int64{"potion": 6})
	check(game.Summon(ctx, "standard", 2, client.Cost{"gems": 20}))
	run, err := game.AdmitMission(ctx, "forest")
	expect.Must(t, err)
	check(game.CancelMission(ctx, run))
	run, err = game.AdmitMission(ctx, "forest")
	expect.Must(t, err)
	expect.Must(t, game.ActivateMission(ctx, run))
	won, err := game.CompleteMission(ctx, run, client.Win, map[string]float64{"score": 600, "damage": 0})
	expect.Must(t, err)
	equal(t, won.Stars, 3)
	check(game.ClaimReward(ctx, "three_stars"))
	check(game.RefillStamina(ctx, client.Cost{"gems": 50}))
	check(game.LevelUp(ctx, "aria", map[string]int64{"exp_small": 1}, client.Cost{"gold": 50}))
	check(game.CheckIn(ctx))
	expect.Must(t, game.Track(ctx, "opened_shop"))
	gift := client.Bundle{Currencies: map[string]int64{"gold": 1}}
	check(game.Grant(ctx, gift, "order-1"))
	id, err := game.SendMail(ctx, "Hello", gift)
	expect.Must(t, err)
	check(game.ClaimMail(ctx, id))
	equal(t, s.Projections().Get().Economy.Balance("gold"), 1052)
	await(t, s.Projections().Get().Snapshots, func() map[string]jsontext.Value { return other.Projections().Get().Snapshots })
}

func TestARestoredServerIsNoticed(t *testing.T) {
	t.Parallel()
	before, path, ctx := startCluster(t, 1), filepath.Join(t.TempDir(), "store"), t.Context()
	reach := func(c *testcluster.Cluster) *client.Client {
		return connect(t, client.Config{Nodes: c.URLs(), Token: client.StaticToken(c.UserToken("ana", "s"))})
	}
	s := open(t, reach(before), "s", path, manual)
	expect.Must(t, s.Create("notes", "kept", object{"v": 1}))
	syncUp(t, s)
	backup, err := before.Send(ctx, 0, testcluster.Request{Path: "/v1/backup"})
	expect.Must(t, err)
	expect.Must(t, s.Update("notes", "kept", object{"v": 2}))
	expect.Must(t, s.Create("notes", "lost", object{}))
	syncUp(t, s)
	expect.Must(t, s.Update("notes", "kept", object{"offline": true}))
	expect.Must(t, s.Close())

	after := testcluster.Start(t, testcluster.Options{Nodes: 1, Shards: 1})
	restored, err := after.Send(ctx, 0, testcluster.Request{Method: http.MethodPost, Path: "/v1/restore", Body: bytes.NewReader(backup.Body)})
	expect.Must(t, err)
	equal(t, restored.Status, http.StatusOK)
	for i := range 4 {
		_, err := reach(after).Direct("s").Put(ctx, "notes", "past", object{"i": i}, -1)
		expect.Must(t, err)
	}
	s = open(t, reach(after), "s", path)
	await(t, client.Status{State: client.UpToDate, Lost: 2}, s.Status)
	equal(t, contents(s, "")(), []string{`kept{"offline":true,"v":1}`, `past{"i":3}`})
}
