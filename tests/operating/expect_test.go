package operating

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/protocol"
)

func same[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	// cmp takes seconds over large records, so it only explains a difference.
	if !reflect.DeepEqual(want, got) {
		t.Fatalf("%s (-want +got):\n%.4000s", what, cmp.Diff(want, got))
	}
}

func until(t *testing.T, check func() error) {
	t.Helper()
	expect.Must(t, testcluster.Until(t.Context(), check))
}

func awaitLog(t *testing.T, log *testcluster.Log, part string, times int) {
	t.Helper()
	until(t, func() error {
		if got := strings.Count(log.String(), part); got < times {
			return fmt.Errorf("%q is logged %d times, not %d", part, got, times)
		}
		return nil
	})
}

// try sends a request that is safe to repeat until it gets a lasting answer.
func try[T any](t *testing.T, c *testcluster.Client, node int, r testcluster.Request) (T, error) {
	return testcluster.Retry(t.Context(), func() (T, error) { return testcluster.Call[T](t.Context(), c, node, r) })
}

// call is like try, for a request that must succeed.
func call[T any](t *testing.T, c *testcluster.Client, node int, r testcluster.Request) T {
	t.Helper()
	reply, err := try[T](t, c, node, r)
	expect.Must(t, err)
	return reply
}

func refused(t *testing.T, c *testcluster.Client, node int, r testcluster.Request, want protocol.Code) {
	t.Helper()
	if _, err := try[any](t, c, node, r); testcluster.Code(err) != want {
		t.Fatalf("%s %s: got %v, want %s", r.Method, r.Path, err, want)
	}
}
