package cluster

import (
	"bytes"
	"context"
	"errors"

	"github.com/synodsync/synod/internal/backup"
	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/fsm"
	"github.com/synodsync/synod/protocol"
)

// loadBytes is how much of a backup is gathered before it is sent to the shards.
const loadBytes = 1 << 20

// loader sends a backup's rows through the logs of the shards they now belong to.
type loader struct {
	node    *Node
	version int64
	// epoch is the highest seen, and spaces counts those with commits.
	epoch, spaces int64

	pending []fsm.Load
	bytes   int
}

func (l *loader) load(ctx context.Context, reader *backup.Reader) error {
	var failure error
	err := reader.Rows(func(row backup.Row) error {
		if err := l.add(row); err != nil || l.bytes < loadBytes {
			return err
		}
		failure = l.flush(ctx, false)
		return failure
	})
	if err != nil && failure == nil {
		return protocol.Errorf(protocol.CodeInvalidRequest, "%v; the cluster stays closed until a whole backup is restored", err)
	}
	if err != nil {
		return err
	}
	// Even a shard that gets no rows must drop those of an earlier attempt.
	return l.flush(ctx, true)
}

func (l *loader) add(row backup.Row) error {
	name := string(row.Space)
	if len(row.Key) == 0 {
		var space engine.Space
		if _, err := space.UnmarshalMsg(row.Value); err != nil {
			return backup.ErrDamaged
		}
		if l.epoch = space.Epoch(l.epoch); space.Commit > 0 {
			l.spaces++
		}
	}
	load := &l.pending[l.node.shardOf(name).id]
	load.Rows = append(load.Rows, fsm.Row{Space: name, Key: bytes.Clone(row.Key), Value: bytes.Clone(row.Value)})
	l.bytes += len(name) + len(row.Key) + len(row.Value)
	return nil
}

func (l *loader) flush(ctx context.Context, all bool) error {
	for id := range l.pending {
		if load := &l.pending[id]; all || len(load.Rows) > 0 {
			if err := l.send(ctx, l.node.shards[id], load); err != nil {
				return err
			}
			load.Rows = nil
		}
	}
	l.bytes = 0
	return nil
}

func (l *loader) send(ctx context.Context, g *group, load *fsm.Load) error {
	// A restore is long work, and worth a longer wait for a leader than a request.
	ctx, cancel := context.WithTimeout(ctx, 4*Patience)
	defer cancel()
	err := l.node.command(ctx, g, &fsm.Command{App: l.version, Load: load})
	if errors.Is(err, fsm.ErrOtherApp) {
		return protocol.Errorf(protocol.CodeNotEmpty, "another restore has begun since this one did")
	}
	return err
}
