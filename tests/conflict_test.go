package tests

import (
	"fmt"
	"strconv"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/synodsync/synod/internal/auth"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

func TestHundredReplicasEditOneField(t *testing.T) {
	t.Parallel()
	const replicas = 100
	c, ctx := testcluster.Start(t, testcluster.Options{}), t.Context()
	apply(t, c.Client, 0, "team", newNote("plan", "base"))

	var pushing sync.WaitGroup
	want, results, errs := make([]protocol.Candidate, replicas), make([][]protocol.Result, replicas), make([]error, replicas)
	for i := range replicas {
		who := protocol.Provenance{MutationID: fmt.Sprint("edit-", i), Replica: fmt.Sprint("device-", i), Actor: fmt.Sprint("user-", i), Integration: "web"}
		edit := retitle("plan", strconv.Itoa(i))
		edit.ID, edit.Replica, edit.Sequence = who.MutationID, who.Replica, 1
		want[i] = protocol.Candidate{Value: edit.Operations[0].Value, Provenance: who, BaseVersion: 1}
		user := c.As(c.Token(auth.Identity{Actor: who.Actor, Integration: who.Integration, Spaces: []string{"team"}}))
		pushing.Go(func() {
			results[i], errs[i] = testcluster.Retry(ctx, func() ([]protocol.Result, error) { return user.Push(ctx, i%3, "team", edit) })
		})
	}
	pushing.Wait()
	expect.Must(t, errs...)

	winner, statuses := 0, map[protocol.Status]int{}
	for i, result := range results {
		if statuses[result[0].Status]++; result[0].Status == protocol.StatusApplied {
			winner = i
		}
	}
	expect.Equal(t, "statuses", statuses, map[protocol.Status]int{protocol.StatusApplied: 1, protocol.StatusConflict: replicas - 1})
	for node := range 3 {
		wantTitle(t, c.Client, node, "team", "plan", strconv.Itoa(winner))
		groups := must.Call[protocol.Groups](t, c.Client, node, testcluster.Request{Path: "/v1/spaces/team/conflicts"}).Groups
		if len(groups) != 1 {
			t.Fatalf("got %d groups, want 1", len(groups))
		}
		expect.Equal(t, "candidates", groups[0].Candidates, want, cmpopts.IgnoreFields(protocol.Candidate{}, "ID"),
			cmpopts.SortSlices(func(a, b protocol.Candidate) bool { return a.MutationID < b.MutationID }))
	}
	expect.Must(t, c.Verify(ctx, 0))
}
