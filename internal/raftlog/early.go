package raftlog

import (
	"context"

	"github.com/hashicorp/raft"
)

// earlyWrite is an entry that the log shows already, on its way to disk.
type earlyWrite struct {
	index uint64
	done  chan struct{}
	err   error
}

// StoreEarly is like StoreLog, but returns before the entry is on disk. Nothing
// may count on it until Stored says so. Every later write waits for it.
func (l *Log) StoreEarly(log *raft.Log) error {
	sized, err := l.size([]*raft.Log{log})
	if err == nil {
		err = l.Stored(context.Background(), log.Index)
	}
	if err != nil {
		return err
	}
	early := &earlyWrite{index: log.Index, done: make(chan struct{})}
	l.early.Store(early)
	l.show(sized)
	go func() {
		early.err = l.watchdog.write(func() error { return l.store.StoreLogs(sized) })
		close(early.done)
	}()
	return nil
}

// Stored returns once the log's entries up to index are on disk.
func (l *Log) Stored(ctx context.Context, index uint64) error {
	early := l.early.Load()
	if early == nil || early.index > index {
		return nil
	}
	select {
	case <-early.done:
		return early.err
	case <-ctx.Done():
		return ctx.Err()
	}
}
