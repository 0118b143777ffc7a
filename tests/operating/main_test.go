//go:build unix

package operating

import (
	"flag"
	"testing"

	"github.com/synodsync/synod/internal/testcluster/process"
)

// These tests mostly wait, so more run at once than there are processors.
const defaultParallel = "8"

func TestMain(m *testing.M) {
	if err := flag.Set("test.parallel", defaultParallel); err != nil {
		panic(err)
	}
	defer process.RemoveBinary()
	m.Run()
}
