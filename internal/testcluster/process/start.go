//go:build unix

package process

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"sync"

	"github.com/synodsync/synod/internal/testcluster"
)

// built is the binary that the tests of one package share.
var built struct {
	once sync.Once
	dir  string
	err  error
}

// Binary returns the path of synod, which it builds at the first call. A package
// that uses it calls RemoveBinary at the end of its TestMain.
func Binary(t testcluster.T) string {
	t.Helper()
	built.once.Do(func() {
		if built.dir, built.err = os.MkdirTemp("", "synod-binary-"); built.err == nil {
			built.err = Build(context.Background(), filepath.Join(built.dir, "synod"))
		}
	})
	if built.err != nil {
		t.Fatal(built.err)
	}
	return filepath.Join(built.dir, "synod")
}

// RemoveBinary deletes what Binary built, if anything.
func RemoveBinary() { _ = os.RemoveAll(built.dir) }

// Main is the TestMain of a package of cluster tests. They mostly wait, so by
// default more run at once than there are processors.
func Main(m interface{ Run() int }) {
	if err := flag.Set("test.parallel", "8"); err != nil {
		panic(err)
	}
	defer RemoveBinary()
	m.Run()
}

// Start returns a cluster that is ready for requests. It is closed when the test
// ends, and its logs are printed if the test has failed.
func Start(t testcluster.T, options Options) *Cluster {
	t.Helper()
	return testcluster.Launch(t, Prepare(t, options))
}

// Prepare is like Start, but leaves the nodes stopped.
func Prepare(t testcluster.T, options Options) *Cluster {
	t.Helper()
	if options.Binary == "" {
		options.Binary = Binary(t)
	}
	return testcluster.Own(t, New, options)
}
