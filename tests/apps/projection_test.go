package apps

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

func syncing(body string) request {
	return request{Method: http.MethodPost, Path: "/v1/spaces/" + player + "/commands/player/sync", Body: body}
}

// revisions lists an envelope's projections as "capability revision".
func revisions(envelope protocol.Envelope) (all []string) {
	for _, p := range envelope.Projections {
		all = append(all, fmt.Sprint(p.Capability, " ", p.StateRevision))
	}
	return all
}

func TestPlayerSyncReturnsWhatIsStored(t *testing.T) {
	c := start(t, 4, sample(t, "game"))
	ana := user(c, "ana")
	expect.Equal(t, "a new player", must.Call[protocol.Envelope](t, ana, 0, syncing(`{"capabilities": ["mail", "economy"]}`)), protocol.Envelope{
		Schema: 1, Projections: []protocol.Projection{{Capability: "economy", Schema: 1}, {Capability: "mail", Schema: 1}},
	})
	expect.Equal(t, "the starting wallet", snapshot(t, ana, 1, player, "economy"), wallet(0, 1000))

	bought := must.Call[protocol.Envelope](t, ana, 2, buying("key", 1))
	for node := range c.Nodes() {
		expect.Equal(t, "the policy", must.Call[protocol.Envelope](t, ana, node, syncing(`{"capabilities": ["characters", "economy", "inventory", "mail", "rewards"]}`)),
			protocol.Envelope{Schema: 1, Projections: bought.Projections})
		expect.Equal(t, "all", revisions(must.Call[protocol.Envelope](t, ana, node, syncing("{}"))), []string{
			"characters 1", "economy 1", "engagement 0", "inventory 1", "mail 1", "missions 0", "pity 0", "progression 0", "rewards 1", "stamina 0",
		})
	}
	expect.Equal(t, "the feed", changes(must.Call[protocol.Page](t, ana, 0, request{Path: "/v1/spaces/" + player + "/pull?cursor=0"})), []string{
		"command shop/purchase", "projection characters", "projection economy", "projection inventory", "projection mail", "projection rewards",
	})
}

func TestStaminaRegainsByTheClustersClock(t *testing.T) {
	c := start(t, 3, sample(t, "game").replacing("regain_seconds: 300", "regain_seconds: 3600"))
	ana := user(c, "ana")
	type stamina struct {
		Revision int `json:"revision"`
		Current  int `json:"current"`
	}
	synced := func(node int) (s stamina) {
		expect.Must(t, json.Unmarshal(must.Call[protocol.Envelope](t, ana, node, syncing(`{"capabilities": ["stamina"]}`)).Projections[0].Snapshot, &s))
		return s
	}
	must.Call[any](t, ana, 0, commanding(player, "mission/admit", "admit", `{"mission": "forest"}`))
	// Every replica has told the leader its time by the end of this.
	expect.Must(t, c.Verify(t.Context(), 0))
	wrong := rolesFor(t, c, player).leader
	c.Node(wrong).SetClock(6 * time.Hour)
	expect.Equal(t, "with one wrong clock", synced(wrong), stamina{1, 90})
	c.Node(wrong).SetClock(0)
	expect.Must(t, c.Verify(t.Context(), 0))

	setClocks(c, 210*time.Minute)
	expect.Contains(t, snapshot(t, ana, 1, player, "stamina"), `"current":90`)
	eventually(t, "three and a half hours on", func() stamina { return synced(1) }, stamina{2, 93})
	setClocks(c, 0)
	expect.Equal(t, "with the clocks put back", synced(2), stamina{2, 93})
	setClocks(c, 4*time.Hour)
	eventually(t, "half an hour more", func() stamina { return synced(0) }, stamina{3, 94})
	expect.Must(t, c.Verify(t.Context(), 0))
}

func TestAClientGetsOnlyTheCapabilitiesThatItKnows(t *testing.T) {
	c := start(t, 3, sample(t, "game"))
	ana := user(c, "ana")
	for node := range c.Nodes() {
		for _, r := range []request{buying("key", 1), syncing("{}"), syncing(`{"capabilities": ["economy", "mail", "pity"]}`)} {
			r.Header = http.Header{protocol.HeaderIdempotencyKey: {"key"}, protocol.HeaderCapabilities: {"mail, economy,future"}}
			expect.Equal(t, r.Path, revisions(must.Call[protocol.Envelope](t, ana, node, r)), []string{"economy 1", "mail 1"})
		}
	}
	expect.Equal(t, "a replay with no header", revisions(must.Call[protocol.Envelope](t, ana, 0, buying("key", 1))),
		[]string{"characters 1", "economy 1", "inventory 1", "mail 1", "rewards 1"})
}

func TestTheCatalogsETagFollowsTheCatalog(t *testing.T) {
	game := sample(t, "game")
	c := start(t, 3, game)
	ana, get := user(c, "ana"), request{Path: "/v1/catalog"}
	first := must.Send(t, ana, 0, get)
	expect.Contains(t, string(first.Body), `"potion_pack"`)
	get.Header = http.Header{"If-None-Match": {first.Header.Get("ETag")}}
	statuses := func() (all []int) {
		for node := range c.Nodes() {
			all = append(all, must.Send(t, ana, node, get).Status)
		}
		return all
	}
	deploy(t, c, 0, game.adding("retention: {keys: 7d}"))
	expect.Equal(t, "the same catalog", statuses(), []int{304, 304, 304})
	deploy(t, c, 0, game.replacing("{gold: 100}, grant", "{gold: 120}, grant"))
	expect.Equal(t, "a new price", statuses(), []int{200, 200, 200})
	deploy(t, c, 0, sample(t, "team"))
	expect.Equal(t, "no game", statuses(), []int{404, 404, 404})
	expect.Equal(t, "commands", must.Call[protocol.Commands](t, ana, 1, request{Path: "/v1/commands"}).Commands,
		[]protocol.Command{{Name: "player/sync", Capabilities: []string{"tickets"}, Idempotent: true}, {Name: "seats/reserve", Capabilities: []string{"tickets"}, Idempotent: true}})
}
