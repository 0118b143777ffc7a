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
