//go:build unix

package tests

import (
	"testing"

	"github.com/synodsync/synod/internal/testcluster/process"
)

func TestMain(m *testing.M) { process.Main(m) }
