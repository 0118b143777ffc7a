package query_test

import (
	"errors"
	"testing"

	"github.com/synodsync/synod/internal/query"
	"github.com/synodsync/synod/internal/spacetest"
)

func TestPlayerSyncIsAReadUntilACapabilityIsOutOfDate(t *testing.T) {
	c := spacetest.NewClient(spacetest.Open(t, spacetest.Options{}))
	c.Do(`app
game: catalog.yaml
-- catalog.yaml
currencies: [gems]
stamina: {max: 10, regain_seconds: 60, refill_cost: {gems: 1}}
missions: {forest: {stamina: 1, expires_seconds: 3600}}`)
	wantOutput(t, c, `repeat 1 call mission/admit {"mission":"forest"} key:k known:stamina`, "ok ×1", "stamina@1 ×1")
	read := func() (string, error) {
		answer, err := query.Run(t.Context(), c.FSM, c.Spaces, &query.Query{Kind: query.KindSync, App: 1, Space: c.Space, Capabilities: []string{"mail", "stamina"}, Now: c.Now})
		return string(answer.Body), err
	}
	c.Do("wait 1m")
	if _, err := read(); !errors.Is(err, query.ErrNeedsSync) {
		t.Fatalf("got %v, want %v", err, query.ErrNeedsSync)
	}
	c.Do("sync")
	const want = `{"schema":1,"projections":[{"capability":"mail","schema":1,"state_revision":0},` +
		`{"capability":"stamina","schema":1,"state_revision":2,"snapshot":{"revision":2,"current":10,"max":10,"next_at":null}}]}` + "\n"
	if got, err := read(); got != want || err != nil {
		t.Errorf("got %s, %v, want %s", got, err, want)
	}
}
