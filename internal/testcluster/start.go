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
	return Launch(t, Prepare(t, options))
}

// Prepare is like Start, but leaves the nodes stopped.
func Prepare(t T, options Options) *Cluster {
	t.Helper()
	return Own(t, New, options)
}

// Nodes is a cluster of this package, or of package process.
type Nodes interface {
	StartAll() error
	AwaitReady(ctx context.Context, nodes ...int) error
	Logs() string
	Close() error
}

// Own makes a cluster of either kind that ends with the test.
func Own[C Nodes, O any](t T, create func(O) (C, error), options O) C {
	t.Helper()
	c, err := create(options)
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

// Launch starts a cluster of either kind, and waits until it is ready.
func Launch[C Nodes](t T, c C) C {
	t.Helper()
	if err := c.StartAll(); err != nil {
		t.Fatal(err)
	}
	if err := c.AwaitReady(t.Context()); err != nil {
		t.Fatal(err)
	}
	return c
}
