package operating

import (
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"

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

func refused(t *testing.T, c *testcluster.Client, node int, r testcluster.Request, want protocol.Code) {
	t.Helper()
	if _, err := testcluster.Try[any](t.Context(), c, node, r); testcluster.Code(err) != want {
		t.Fatalf("%s %s: got %v, want %s", r.Method, r.Path, err, want)
	}
}
