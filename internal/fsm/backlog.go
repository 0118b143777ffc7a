package fsm

import (
	"context"
	"sync/atomic"
	"time"
)

// holdTime bounds how much of the log must be applied again after a crash.
const holdTime = 5 * time.Second

// backlog stands for what is applied but not yet in the database. The log has it
// safe, so it waits in memory until it is large or old, or a reader needs it:
// one large write costs far less than many small ones.
type backlog struct {
	timer  *time.Timer
	wanted atomic.Bool
	// written is closed once it is in the database, or err says why not.
	written chan struct{}
	err     error
}

// settle ends the batch at the present position, and writes it if it holds this much.
func (f *FSM) settle(holdBytes int) error {
	if err := f.batch.Settle(f.position); err != nil {
		return err
	}
	// The batch may have written all by itself, and then no reader need wait.
	if held := f.batch.SettledBytes(); held == 0 || held >= holdBytes {
		return f.write()
	}
	if f.backlog.Load() == nil {
		f.backlog.Store(&backlog{timer: time.AfterFunc(holdTime, f.writeBacklog), written: make(chan struct{})})
	}
	return nil
}

// write needs the caller to hold applying. A backlog that fails stays, so that no
// later view can miss it.
func (f *FSM) write() error {
	err := f.batch.Write()
	if b := f.backlog.Load(); b != nil && b.err == nil {
		b.timer.Stop()
		if b.err = err; err == nil {
			f.backlog.Store(nil)
		}
		close(b.written)
	}
	return err
}

func (f *FSM) writeBacklog() {
	f.applying.Lock()
	defer f.applying.Unlock()
	if f.backlog.Load() == nil {
		return
	}
	if err := f.write(); err != nil && !f.failed {
		f.fail(err)
	}
}

// awaitWrite returns once the database has all that was applied before the call.
func (f *FSM) awaitWrite(ctx context.Context) error {
	b := f.backlog.Load()
	if b == nil {
		return nil
	}
	if b.wanted.CompareAndSwap(false, true) {
		// A write may stall, and a reader has a deadline to keep.
		go f.writeBacklog()
	}
	select {
	case <-b.written:
		return b.err
	case <-ctx.Done():
		return ctx.Err()
	}
}
