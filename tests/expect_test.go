package tests

import (
	"fmt"
	"strings"
	"testing"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/protocol"
)

func refused(t *testing.T, what string, err error, code protocol.Code) {
	t.Helper()
	if testcluster.Code(err) != code {
		t.Errorf("%s: got %v, want %s", what, err, code)
	}
}

// retry repeats a request through elections, which a busy machine can cause at any time.
func retry[T any](t *testing.T, send func() (T, error)) T {
	t.Helper()
	reply, err := testcluster.Retry(t.Context(), send)
	expect.Must(t, err)
	return reply
}

// call is retry for a request that should succeed.
func call[T any](t *testing.T, c *testcluster.Client, node int, request testcluster.Request) T {
	t.Helper()
	return retry(t, func() (T, error) { return testcluster.Call[T](t.Context(), c, node, request) })
}

// send is retry for a request whose reply may have any lasting status.
func send(t *testing.T, c *testcluster.Client, node int, request testcluster.Request) testcluster.Reply {
	t.Helper()
	return retry(t, func() (testcluster.Reply, error) {
		reply, err := c.Send(t.Context(), node, request)
		if err == nil && testcluster.Passing(problemOf(reply)) {
			err = problemOf(reply)
		}
		return reply, err
	})
}

func problemOf(reply testcluster.Reply) error { return reply.Decode(new(any)) }

func until(t *testing.T, check func() error) {
	t.Helper()
	expect.Must(t, testcluster.Until(t.Context(), check))
}

func awaitLog(t *testing.T, log *testcluster.Log, text string) {
	t.Helper()
	until(t, func() error {
		if !strings.Contains(log.String(), text) {
			return fmt.Errorf("the log lacks %q", text)
		}
		return nil
	})
}

func leaderOf(t *testing.T, c *testcluster.Client, space string) int {
	t.Helper()
	leader, err := c.Leader(t.Context(), space)
	expect.Must(t, err)
	return leader
}

func status(t *testing.T, c *testcluster.Client, node int) protocol.Cluster {
	t.Helper()
	return retry(t, func() (protocol.Cluster, error) { return c.Status(t.Context(), node) })
}
