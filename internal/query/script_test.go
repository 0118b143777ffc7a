package query_test

import (
	"flag"
	"testing"

	"github.com/synodsync/synod/internal/spacetest"
)

var rewrite = flag.Bool("rewrite", false, "store the scripts' outputs instead of checking them")

// internal/spacetest/README.md describes the notation.
func TestScripts(t *testing.T) {
	spacetest.RunScripts(t, "testdata/*.txt", *rewrite)
}
