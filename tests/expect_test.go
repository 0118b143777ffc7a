package tests

import (
	"testing"

	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

func refused(t *testing.T, what string, err error, code protocol.Code) {
	t.Helper()
	if testcluster.Code(err) != code {
		t.Errorf("%s: got %v, want %s", what, err, code)
	}
}

func status(t *testing.T, c *testcluster.Client, node int) protocol.Cluster {
	t.Helper()
	return must.Retry(t, func() (protocol.Cluster, error) { return c.Status(t.Context(), node) })
}
