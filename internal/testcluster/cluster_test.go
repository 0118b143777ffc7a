package testcluster_test

import (
	"errors"
	"net/http"
	"testing"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/protocol"
)

func TestEveryWayToEndANodeKeepsAcknowledgedWrites(t *testing.T) {
	t.Parallel()
	c, ctx := testcluster.Start(t, testcluster.Options{Nodes: 1}), t.Context()
	node := c.Node(0)
	for name, end := range map[string]func() error{"stop": node.Stop, "crash": node.Crash, "power off": node.PowerOff} {
		write := testcluster.Request{Method: http.MethodPut, Path: testcluster.SpacePath("s", "records", "notes", name), Body: `{"a":1}`}
		_, err := testcluster.Try[protocol.Result](ctx, c.Client, 0, write)
		expect.Must(t, errors.Join(err, end()))
		if _, err := c.Status(ctx, 0); !errors.Is(err, testcluster.ErrNoReply) {
			t.Fatalf("after %s, a request got %v", name, err)
		}
		expect.Must(t, node.Start())
		_, err = testcluster.Retry(ctx, func() (protocol.Record, error) { return c.Record(ctx, 0, "s", "notes", name) })
		expect.Must(t, err)
	}
}

func TestCuttingOffTheLeaderElectsAnother(t *testing.T) {
	t.Parallel()
	c, ctx := testcluster.Start(t, testcluster.Options{}), t.Context()
	first, err := c.Leader(ctx, "s")
	expect.Must(t, err)
	c.Isolate(first)
	expect.Must(t, testcluster.Until(ctx, func() error {
		if now, err := c.Leader(ctx, "s"); err != nil || now != first {
			return err
		}
		return errors.New("the same node leads")
	}))
	c.Heal()
	expect.Must(t, c.Verify(ctx, first))
}
