package disk

import (
	"errors"
	"log/slog"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/synodsync/synod/internal/expect"
)

func TestAFlushThatFailsIsRetriedAtLeisure(t *testing.T) {
	for cause, fatal := range map[error]bool{syscall.ENOSPC: false, ErrCorrupt: true} {
		if failed := flushFailingWith(t, cause); failed != fatal {
			t.Errorf("%v: whether the node was told to stop is %t", cause, failed)
		}
	}
}

func flushFailingWith(t *testing.T, cause error) (failed bool) {
	const refusals = 4
	var tries atomic.Int64
	fs := errorfs.Wrap(vfs.NewMem(), errorfs.InjectorFunc(func(op errorfs.Op) error {
		if op.Kind == errorfs.OpCreate && strings.HasSuffix(op.Path, ".sst") && tries.Add(1) <= refusals {
			return cause
		}
		return nil
	}))
	db, err := Disk{FS: fs, Log: slog.New(slog.DiscardHandler), Fail: func(error) { failed = true }}.Open("db", 1, new(pebble.Options))
	if err != nil {
		t.Fatal(err)
	}
	began := time.Now()
	if err := errors.Join(db.Flush(), db.Close()); err != nil {
		t.Fatal(err)
	}
	if took := time.Since(began); took < refusals*retryPause {
		t.Errorf("%v: %d tries took only %s", cause, tries.Load(), took)
	}
	return failed
}

func TestAFlushThatAnExciseCancelsIsNoFailure(t *testing.T) {
	var tables atomic.Int64
	flushing, excised := make(chan struct{}), make(chan struct{})
	fs := errorfs.Wrap(vfs.NewMem(), errorfs.InjectorFunc(func(op errorfs.Op) error {
		if op.Kind == errorfs.OpCreate && strings.HasSuffix(op.Path, ".sst") && tables.Add(1) == 2 {
			close(flushing)
			<-excised
		}
		return nil
	}))
	// With a table for each key, the flush notices before its second.
	options := new(pebble.Options)
	options.Experimental.SpanPolicyFunc = func(start []byte) (pebble.SpanPolicy, []byte, error) {
		return pebble.SpanPolicy{}, []byte{start[0] + 1}, nil
	}
	db, err := Disk{FS: fs, Log: slog.New(slog.DiscardHandler), Fail: func(err error) { t.Error(err) }}.Open("db", 1, options)
	expect.Must(t, err)
	expect.Must(t, db.Set([]byte("a"), nil, nil), db.Set([]byte("z"), nil, nil))
	flushed, err := db.AsyncFlush()
	expect.Must(t, err)
	<-flushing
	expect.Must(t, db.Excise(t.Context(), pebble.KeyRange{Start: []byte("m"), End: []byte("n")}))
	close(excised)
	<-flushed
	expect.Must(t, db.Close())
	expect.Equal(t, "tables begun, of two that were dropped and three that stayed", tables.Load(), 5)
}
