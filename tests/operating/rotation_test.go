//go:build unix

package operating

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/secret"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/internal/testcluster/process"
	"github.com/synodsync/synod/protocol"
)

// rewrite changes a secret file, and waits until every node has read it.
func rewrite(t *testing.T, c *process.Cluster, path string, secrets ...string) {
	t.Helper()
	const reloaded = "reloaded secrets"
	var before []int
	for _, node := range c.Nodes() {
		before = append(before, strings.Count(node.Log.String(), reloaded))
	}
	expect.Must(t, os.WriteFile(path, []byte(strings.Join(secrets, "\n")), 0o600))
	for i, node := range c.Nodes() {
		must.AwaitLog(t, &node.Log, reloaded, before[i]+1)
	}
}

func TestRotatingEitherSecretFailsNoRequest(t *testing.T) {
	t.Parallel()
	usersFile, oldUsers, newUsers := filepath.Join(t.TempDir(), "users"), secret.New(), secret.New()
	expect.Must(t, os.WriteFile(usersFile, []byte(oldUsers), 0o600))
	c := process.Start(t, process.Options{Flags: append([]string{"--jwt-secret-file", usersFile}, calmFlags...)})
	user := func(key string) *testcluster.Client {
		claims := jwt.MapClaims{"sub": "ana", "spaces": spaces, "exp": time.Now().Add(time.Hour).Unix()}
		token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(key))
		expect.Must(t, err)
		return c.As(token)
	}
	load := strictLoad(t, user(oldUsers), 0, 1, 2)
	rotate := func(path, from, to string, before, after *testcluster.Client) {
		load.route(before, 0, 1, 2)
		refused(t, after, 0, get(spaces[0], "pull"), protocol.CodeUnauthenticated)
		rewrite(t, c, path, from, to)
		load.awaitRound()
		rewrite(t, c, path, to, from)
		load.awaitRound()
		load.route(after, 0, 1, 2)
		rewrite(t, c, path, to)
		load.awaitRound()
		for node := range c.Nodes() {
			refused(t, before, node, get(spaces[0], "pull"), protocol.CodeUnauthenticated)
		}
	}
	rotate(usersFile, oldUsers, newUsers, user(oldUsers), user(newUsers))
	newCluster := secret.New()
	admin := c.As(testcluster.NewClient(secret.Of(newCluster), c.URLs, nil).AdminToken())
	rotate(c.SecretFile, string(c.Secrets.Secrets()[0]), newCluster, c.Client, admin)

	// A node that has only ever seen the new secret must gossip and connect with it.
	load.route(admin, 0, 1)
	expect.Must(t, c.Node(2).Stop(t.Context()))
	expect.Must(t, c.Node(2).Start())
	expect.Must(t, c.AwaitReady(t.Context()))
	load.route(admin, 0, 1, 2)
	awaitSettled(t, admin, 2, 0, 1)
	load.finish(2)
}
