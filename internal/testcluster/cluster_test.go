package testcluster_test

import (
	"errors"
	"net/http"
	"testing"

	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/protocol"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEveryWayToEndANodeKeepsAcknowledgedWrites(t *testing.T) {
	t.Parallel()
	c, ctx := testcluster.Start(t, testcluster.Options{Nodes: 1}), t.Context()
	node := c.Node(0)
	for name, end := range map[string]func() error{"stop": node.Stop, "crash": node.Crash, "power off": node.PowerOff} {
		write := testcluster.Request{Method: http.MethodPut, Path: testcluster.SpacePath("s", "records", "notes", name), Body: `{"a":1}`}
		_, err := testcluster.Retry(ctx, func() (protocol.Result, error) { return testcluster.Call[protocol.Result](ctx, c.Client, 0, write) })
		must(t, errors.Join(err, end()))
		if _, err := c.Status(ctx, 0); !errors.Is(err, testcluster.ErrNoReply) {
			t.Fatalf("after %s, a request got %v", name, err)
		}
		must(t, node.Start())
		_, err = testcluster.Retry(ctx, func() (protocol.Record, error) { return c.Record(ctx, 0, "s", "notes", name) })
		must(t, err)
	}
}

func TestCuttingOffTheLeaderElectsAnother(t *testing.T) {
	t.Parallel()
	c, ctx := testcluster.Start(t, testcluster.Options{}), t.Context()
	first, err := c.Leader(ctx, "s")
	must(t, err)
	c.Isolate(first)
	must(t, testcluster.Until(ctx, func() error {
		if now, err := c.Leader(ctx, "s"); err != nil || now != first {
			return err
		}
		return errors.New("the same node leads")
	}))
	c.Heal()
	must(t, c.Verify(ctx, first))
}
