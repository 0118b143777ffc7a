package testcluster

import "context"

// T is what this package needs of a test.
type T interface {
	Helper()
	Context() context.Context
	Cleanup(func())
	Failed() bool
	Log(args ...any)
	Error(args ...any)
	Fatal(args ...any)
}

// Start returns a cluster that is ready for requests. It is closed when the test
// ends, and its logs are printed if the test has failed.
func Start(t T, options Options) *Cluster {
	t.Helper()
	c := Prepare(t, options)
	if err := c.StartAll(); err != nil {
		t.Fatal(err)
	}
	if err := c.AwaitReady(t.Context()); err != nil {
		t.Fatal(err)
	}
	return c
}

// Prepare is like Start, but leaves the nodes stopped.
func Prepare(t T, options Options) *Cluster {
	t.Helper()
	c, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(c.Logs())
		}
		if err := c.Close(); err != nil {
			t.Error(err)
		}
	})
	return c
}
