package raftlog

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/synodsync/synod/internal/wait"
)

// The watchdog counts ticks rather than time, so a paused process is not taken
// for a hung disk when it wakes.
const (
	watchdogTick = 250 * time.Millisecond
	stalledTicks = 6
	hungTicks    = 120
)

// Watchdog notices a disk that fails, or that stops finishing writes.
type Watchdog struct {
	fail              func(error)
	timed             func(time.Duration)
	started, finished atomic.Int64
	stalled           atomic.Bool
}

// NewWatchdog returns a watchdog that calls fail when the node must stop, and
// tells timed how long each write took.
func NewWatchdog(fail func(error), timed func(time.Duration)) *Watchdog {
	return &Watchdog{fail: fail, timed: timed}
}

// Stalled reports whether no write has finished for a while, though one waits.
func (l *Log) Stalled() bool { return l.watchdog.stalled.Load() }

// Run watches until the context ends.
func (w *Watchdog) Run(ctx context.Context) {
	for seen, ticks := int64(0), 0; wait.For(ctx, wait.Tick(watchdogTick)); {
		ticks++
		if finished := w.finished.Load(); finished != seen || finished == w.started.Load() {
			seen, ticks = finished, 0
		}
		w.stalled.Store(ticks >= stalledTicks)
		if ticks == hungTicks {
			w.fail(fmt.Errorf("the disk has not finished a write to the Raft log in %s", hungTicks*watchdogTick))
		}
	}
}

func (w *Watchdog) write(write func() error) error {
	w.started.Add(1)
	defer w.finished.Add(1)
	began := time.Now()
	err := write()
	w.timed(time.Since(began))
	return w.check(err)
}

func (w *Watchdog) check(err error) error {
	if err != nil {
		err = fmt.Errorf("raft log: %w", err)
		w.fail(err)
	}
	return err
}
