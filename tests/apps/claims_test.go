package apps

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

func TestAMutationIDCanBeUniqueInTheCluster(t *testing.T) {
	const spaces = 12
	team := sample(t, "team")
	c := startWith(t, testcluster.Options{Nodes: 4, Shards: 3}, team)
	statusIn := func(c *testcluster.Cluster, node int, space string, m protocol.Mutation) string {
		reply, err := testcluster.Try[protocol.PushReply](t.Context(), c.Client, node, pushing(space, m))
		if err != nil {
			return err.Error()
		}
		return fmt.Sprint(reply.Results[0].Status, " ", reply.Results[0].Reason)
	}
	const applied, reused = "applied ", "protocol_error identity_reused"
	early := edit("early", 1, "early", 0, "x")
	expect.Equal(t, "by default", []string{statusIn(c, 0, "a", early), statusIn(c, 0, "b", early)}, []string{applied, applied})

	deploy(t, c, 0, team.adding("mutation_ids: cluster"))
	expect.Equal(t, "a retry from before", []string{statusIn(c, 0, "a", early), statusIn(c, 0, "b", early)}, []string{applied, applied})
	contested := edit("phone", 1, "a", 0, "x")
	race := func(c *testcluster.Cluster) []string {
		return atOnce(spaces, func(i int) string { return statusIn(c, i%len(c.Nodes()), fmt.Sprint("space-", i), contested) })
	}
	first := race(c)
	expect.Equal(t, "verdicts", tally(first), map[string]int{applied: 1, reused: spaces - 1})
	expect.Equal(t, "the retries", race(c), first)
	expect.Must(t, c.Verify(t.Context(), 0))

	restored := testcluster.Start(t, testcluster.Options{Nodes: 1, Shards: 2})
	must.Call[any](t, restored.Client, 0, request{Method: http.MethodPost, Path: "/v1/restore", Body: string(backUp(t, c))})
	expect.Equal(t, "the retries after a restore", race(restored), first)
}
