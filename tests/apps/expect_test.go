package apps

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/protocol"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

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
	must(t, testcluster.Until(t.Context(), func() error {
		if diff := cmp.Diff(want, got()); diff != "" {
			return fmt.Errorf("%s (-want +got):\n%s", what, diff)
		}
		return nil
	}))
}

func awaitLog(t *testing.T, log *testcluster.Log, text string) {
	t.Helper()
	eventually(t, "the log has "+text, func() bool { return strings.Contains(log.String(), text) }, true)
}
