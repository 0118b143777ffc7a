//go:build unix

package operating

import (
	"testing"

	"github.com/synodsync/synod/internal/testcluster/process"
)

func TestMain(m *testing.M) { process.Main(m) }
