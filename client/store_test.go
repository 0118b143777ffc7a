package client_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"go.etcd.io/bbolt"

	"github.com/synodsync/synod/client"
	"github.com/synodsync/synod/internal/expect"
)

func TestConcurrentWritesSurviveARestart(t *testing.T) {
	c, path := fake(t, agreeable), filepath.Join(t.TempDir(), "store")
	s := open(t, c, "s", path, manual)
	heard := 0
	s.Subscribe("notes", func(changes []client.Change) { heard += len(changes) })
	var writers sync.WaitGroup
	for i := range 100 {
		writers.Go(func() {
			if err := s.Create("notes", fmt.Sprint(i), object{"i": i}); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	want := contents(s, "notes")()
	expect.Must(t, s.Close())
	equal(t, heard, 100)
	equal(t, errors.Is(s.Delete("notes", "0"), client.ErrClosed), true)
	equal(t, contents(open(t, c, "s", path, manual), "notes")(), want)
}

func TestAStoreIsRefusedToAnotherSpaceOrAnOlderClient(t *testing.T) {
	c, path := fake(t, agreeable), filepath.Join(t.TempDir(), "store")
	refused := func(space, because string) {
		t.Helper()
		if _, err := c.Open(space, path, manual); err == nil || !strings.Contains(err.Error(), because) {
			t.Errorf("got %v, want an error with %q", err, because)
		}
	}
	s := open(t, c, "s", path, manual)
	refused("s", "open already")
	expect.Must(t, s.Close())
	refused("t", `holds the space "s"`)
	db, err := bbolt.Open(path, 0o600, nil)
	expect.Must(t, err)
	expect.Must(t, db.Update(func(tx *bbolt.Tx) error { return tx.Bucket([]byte("synod")).Put([]byte("format"), []byte("2")) }))
	expect.Must(t, db.Close())
	refused("s", `has format "2"`)
}
