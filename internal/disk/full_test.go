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

func TestAFlushOnAFullDiskIsRetriedAtLeisure(t *testing.T) {
	const refusals = 4
	var tries atomic.Int64
	fs := errorfs.Wrap(vfs.NewMem(), errorfs.InjectorFunc(func(op errorfs.Op) error {
		if op.Kind == errorfs.OpCreate && strings.HasSuffix(op.Path, ".sst") && tries.Add(1) <= refusals {
			return syscall.ENOSPC
		}
		return nil
	}))
	db, err := Disk{FS: fs, Log: slog.New(slog.DiscardHandler), Fail: func(err error) { t.Error(err) }}.Open("db", 1, new(pebble.Options))
	if err != nil {
		t.Fatal(err)
	}
	began := time.Now()
	if err := errors.Join(db.Flush(), db.Close()); err != nil {
		t.Fatal(err)
	}
	if took := time.Since(began); took < refusals*fullPause {
		t.Errorf("%d tries took only %s", tries.Load(), took)
	}
}
