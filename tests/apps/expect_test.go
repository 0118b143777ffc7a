package apps

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

// verdict sums up an error as "status code", with a reset's reason, or as "ok".
func verdict(err error) string {
	if problem, ok := errors.AsType[*protocol.Problem](err); ok {
		return strings.TrimSpace(fmt.Sprint(problem.Status, " ", problem.Code, " ", problem.Reason))
	}
	if err != nil {
		return err.Error()
	}
	return "ok"
}

// eventually waits until got returns what is wanted.
func eventually[T any](t *testing.T, what string, got func() T, want T) {
	t.Helper()
	must.Await(t, func() error {
		if diff := cmp.Diff(want, got()); diff != "" {
			return fmt.Errorf("%s (-want +got):\n%s", what, diff)
		}
		return nil
	})
}
