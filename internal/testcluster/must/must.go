// Package must holds the requests and waits that tests on whole clusters share.
//
// A request is repeated through elections, which a busy machine can cause at any
// time, so it has to be safe to repeat. Whatever fails or takes too long ends the test.
package must

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
)

// Retry returns the reply to a request that should succeed.
func Retry[T any](t testing.TB, send func() (T, error)) T {
	t.Helper()
	reply, err := testcluster.Retry(t.Context(), send)
	expect.Must(t, err)
	return reply
}

// Call is Retry for a [testcluster.Request].
func Call[T any](t testing.TB, c *testcluster.Client, node int, r testcluster.Request) T {
	t.Helper()
	return Retry(t, func() (T, error) { return testcluster.Call[T](t.Context(), c, node, r) })
}

// Send returns a reply with any lasting status.
func Send(t testing.TB, c *testcluster.Client, node int, r testcluster.Request) testcluster.Reply {
	t.Helper()
	return Retry(t, func() (testcluster.Reply, error) {
		reply, err := c.Send(t.Context(), node, r)
		if err == nil && testcluster.Passing(reply.Problem()) {
			err = reply.Problem()
		}
		return reply, err
	})
}

// Leader returns the number of the node that leads a space's shard.
func Leader(t testing.TB, c *testcluster.Client, space string) int {
	t.Helper()
	leader, err := c.Leader(t.Context(), space)
	expect.Must(t, err)
	return leader
}

// Await calls check until it returns nil.
func Await(t testing.TB, check func() error) {
	t.Helper()
	expect.Must(t, testcluster.Until(t.Context(), check))
}

// AwaitLog waits until a log has a text at least this many times.
func AwaitLog(t testing.TB, log *testcluster.Log, text string, times int) {
	t.Helper()
	Await(t, func() error {
		if got := strings.Count(log.String(), text); got < times {
			return fmt.Errorf("%q is logged %d times, not %d", text, got, times)
		}
		return nil
	})
}

var trimmedLine = regexp.MustCompile(`"trimmed the log" shard=0 first=(\d+)`)

// AwaitTrim waits until a node has trimmed the log of shard 0 past an entry. The
// node has to log at the debug level.
func AwaitTrim(t testing.TB, node *testcluster.Node, past int) {
	t.Helper()
	Await(t, func() error {
		for _, match := range trimmedLine.FindAllStringSubmatch(node.Log.String(), -1) {
			if first, _ := strconv.Atoi(match[1]); first > past {
				return nil
			}
		}
		return fmt.Errorf("%s has not trimmed its log past entry %d", node.Name, past)
	})
}

// AwaitFailure returns the error with which a node failed to start, if that is
// not nil, and otherwise waits for the one with which it ends.
func AwaitFailure(t testing.TB, node *testcluster.Node, failure error) error {
	t.Helper()
	Await(t, func() error {
		if failure == nil {
			failure = node.Failure()
		}
		if failure == nil {
			return errors.New(node.Name + " has not failed")
		}
		return nil
	})
	return failure
}
