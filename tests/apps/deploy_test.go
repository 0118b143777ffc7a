package apps

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/synodsync/synod/internal/auth"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/secret"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

func deployed(t *testing.T, c *client, node int) protocol.App {
	t.Helper()
	return must.Call[protocol.App](t, c, node, request{Path: "/v1/app"})
}

func TestADeployUnderLoadWithAFollowerDown(t *testing.T) {
	const writers = 4
	// Only the second app accepts the writers' short titles.
	lenient := sample(t, "team")
	c := startWith(t, testcluster.Options{Shards: 3}, lenient.replacing("minLength: 1", "minLength: 9"))
	down := rolesFor(t, c, space).follower
	up := (down + 1) % 3
	expect.Must(t, c.Node(down).Crash())

	var began, writing sync.WaitGroup
	failures := make([]error, writers)
	for w := range writers {
		began.Add(1)
		writing.Go(func() { failures[w] = writeAcrossADeploy(t, c, up, fmt.Sprint("space-", w), sync.OnceFunc(began.Done)) })
	}
	began.Wait()
	expect.Equal(t, "the version", deploy(t, c, (down+2)%3, lenient), 2)
	writing.Wait()
	expect.Must(t, failures...)

	expect.Must(t, c.Node(down).Start(), c.Verify(t.Context(), up))
	expect.Equal(t, "the app on the node that was down", deployed(t, c.Client, down), protocol.App{Version: 2, Files: lenient})
	put(t, c.Client, down, "tasks/a", `{"title": "short"}`)
}

// writeAcrossADeploy fails unless the verdicts change once, from refused to applied.
func writeAcrossADeploy(t *testing.T, c *testcluster.Cluster, node int, space string, began func()) error {
	defer began()
	for sequence, applied := int64(1), 0; applied < 20; sequence++ {
		reply, err := testcluster.Try[protocol.PushReply](t.Context(), c.Client, node, pushing(space, edit("phone", sequence, fmt.Sprint(sequence), 0, "short")))
		if err != nil {
			return err
		}
		switch result := reply.Results[0]; {
		case result.Status == protocol.StatusApplied && sequence > 1:
			applied++
		case result.Status != protocol.StatusValidationFailed || applied > 0:
			return fmt.Errorf("%s: after %d were applied: %+v", space, applied, result)
		}
		began()
	}
	return nil
}

func TestADeployHoldsOnEveryNodeOnceItReturns(t *testing.T) {
	c := startWith(t, testcluster.Options{Nodes: 4, Shards: 2}, nil)
	for version := range 4 {
		deploy(t, c, version, manifest(fmt.Sprintf(`access: 'auth.actor == "user-%d"'`, version)))
		for node := range c.Nodes() {
			for actor, want := range map[int]string{version: "ok", version - 1: "403 forbidden"} {
				expect.Equal(t, fmt.Sprintf("user-%d on node %d", actor, node), outcome(t, user(c, fmt.Sprint("user-", actor)), node, pulling("consistency=stale")), want)
			}
		}
	}
}

func TestABrokenAppChangesNothing(t *testing.T) {
	team, game := sample(t, "team"), sample(t, "game")
	c := start(t, 3, team)
	for place, broken := range map[string]files{
		"app.yaml:4: ":      team.replacing("client_wins", "loudest_wins"),
		"app.yaml:12: ":     team.replacing("auth.actor'", "user'"),
		"app.yaml:27: ":     {"app.yaml": team["app.yaml"]},
		"seats.star:8: ":    team.replacing(`return {"seat": seat}`, "return chair"),
		"catalog.yaml:22: ": game.replacing("{potion: 3}", "{elixir: 3}"),
	} {
		_, err := c.Deploy(t.Context(), 1, broken)
		expect.Equal(t, place, verdict(err), "400 invalid_request")
		expect.Contains(t, fmt.Sprint(err), place)
	}
	expect.Equal(t, "the app", deployed(t, c.Client, 2), protocol.App{Version: 1, Files: team})
}

func onWindows(app files) files {
	saved := app.replacing("\n", "\r\n")
	for name, text := range saved {
		saved[name] = "\ufeff" + text
	}
	return saved
}

func TestFilesSavedOnWindowsAreTheSameApp(t *testing.T) {
	c := start(t, 1, nil)
	expect.Equal(t, "before any", deployed(t, c.Client, 0), protocol.App{Files: files{}})
	for i, name := range []string{"team", "game"} {
		app, version := sample(t, name), int64(i+1)
		expect.Equal(t, name, []int64{deploy(t, c, 0, onWindows(app)), deploy(t, c, 0, app)}, []int64{version, version})
		expect.Equal(t, name, deployed(t, c.Client, 0), protocol.App{Version: version, Files: app})
	}
}

func TestAccessAndRolesComeFromAProvidersOwnClaims(t *testing.T) {
	key := secret.New()
	options := testcluster.Options{Shards: 1, ConfigureTokens: func(config *auth.Config) { config.JWTSecret = secret.Of(key) }}
	c := startWith(t, options, manifest(`
auth:
  roles: 'claims.get("groups", [])'
  attributes: '{"team": claims["team"]}'
access: 'space == auth.attributes["team"]'
collections:
  notes:
    read: '"staff" in auth.roles'
    write: '"editors" in auth.roles'
`))
	with := func(claims jwt.MapClaims) *client {
		claims["sub"], claims["exp"] = "ana", time.Now().Add(time.Hour).Unix()
		token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(key))
		expect.Must(t, err)
		return c.As(token)
	}
	put(t, c.Client, 0, "notes/a", "{}")
	const forbidden, absent = "403 forbidden", "404 not_found"
	for i, test := range []struct {
		claims      jwt.MapClaims
		read, write string
	}{
		{jwt.MapClaims{"team": space, "groups": []string{"staff", "editors"}}, "ok", "ok"},
		{jwt.MapClaims{"team": space, "groups": []string{"staff"}}, "ok", forbidden},
		{jwt.MapClaims{"team": space, "roles": []string{"staff", "editors"}}, absent, forbidden},
		{jwt.MapClaims{"team": space, "groups": []string{"staff"}, "spaces": []string{"other"}}, forbidden, forbidden},
		{jwt.MapClaims{"team": "other", "groups": []string{"staff"}, "spaces": []string{"*"}}, forbidden, forbidden},
		{jwt.MapClaims{"groups": []string{"staff"}}, forbidden, forbidden},
	} {
		as := with(test.claims)
		expect.Equal(t, fmt.Sprint(test.claims),
			[]string{outcome(t, as, i%3, request{Path: base + "/records/notes/a"}), outcome(t, as, i%3, putting(fmt.Sprint("notes/", i), "{}"))},
			[]string{test.read, test.write})
	}

	// A role is taken away with no record changed.
	staff, former := with(jwt.MapClaims{"team": space, "groups": []string{"staff"}}), with(jwt.MapClaims{"team": space})
	page := pull(t, staff, 0, "")
	expect.Equal(t, "the old cursor", outcome(t, former, 1, pulling("cursor="+page.Cursor)), "409 reset_required scope_changed")
	expect.Equal(t, "records with and without the role", []int{len(page.Records), len(pull(t, former, 1, "").Records)}, []int{2, 0})
	expect.Equal(t, "a user's deploy", outcome(t, staff, 0, request{Method: http.MethodPut, Path: "/v1/app", Body: "{}"}), forbidden)
}
