package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net"
	"path/filepath"
	"time"

	"github.com/synodsync/synod/internal/peer"
	"github.com/synodsync/synod/internal/shard"
	"github.com/synodsync/synod/internal/store"
)

// onExport streams this node's replica of a shard, for a backup.
func (n *Node) onExport(ctx context.Context, conn net.Conn) error {
	var request export
	message, err := peer.ReadMessage(conn)
	if err == nil {
		_, err = request.UnmarshalMsg(message)
	}
	if err != nil {
		return err
	}
	l := n.localShard(request.Group)
	if l == nil {
		return shard.ErrNotLeader
	}
	if request.Salvage {
		return n.salvage(conn, request.Group, l)
	}
	waiting, cancel := context.WithTimeout(ctx, stepPatience)
	defer cancel()
	if err := l.replica.Barrier(waiting); err != nil {
		return err
	}
	return l.export(conn)
}

func (n *Node) localShard(id int) *local {
	if !n.isServing() || id == directoryGroup || n.group(id) == nil {
		return nil
	}
	return n.group(id).local.Load()
}

func (l *local) export(conn net.Conn) error {
	view, err := l.state.View(context.Background())
	if err != nil {
		return err
	}
	if err = peer.WriteMessage(conn, []byte("export")); err == nil {
		_, err = view.Export(conn)
	}
	return errors.Join(err, view.Close())
}

// salvage exports a replica with all of its log applied. The entries that it has
// not applied may well have been acknowledged, but it cannot know that without a
// quorum, so they are applied to a scratch copy.
func (n *Node) salvage(conn net.Conn, id int, l *local) (err error) {
	if status := l.replica.Status(); status.Applied == status.LastIndex {
		return l.export(conn)
	}
	dir := filepath.Join(n.config.DataDir, scratchFolder, rand.Text())
	db, err := store.Open(n.storage.disk, dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close(), n.config.FS.RemoveAll(dir)) }()
	scratch, err := n.openState(n.known.Load().directory, id, db)
	if err != nil {
		return err
	}
	defer scratch.state.Close()

	done := make(chan error, 1)
	go func() { done <- replay(l, scratch) }()
	for {
		select {
		case err := <-done:
			if err != nil {
				return err
			}
			return scratch.export(conn)
		case <-time.After(time.Second):
			// If the other side has gone, the export will find out.
			_ = peer.WriteMessage(conn, nil)
		}
	}
}

// replay copies a replica's state, and applies the rest of its log to the copy.
func replay(from, to *local) error {
	view, err := from.state.View(context.Background())
	if err != nil {
		return err
	}
	reader, writer := io.Pipe()
	go func() {
		_, err := view.Export(writer)
		writer.CloseWithError(errors.Join(err, view.Close()))
	}()
	staged, err := to.state.Stage(reader)
	_, _ = io.Copy(io.Discard, reader)
	if err != nil {
		return err
	}
	defer staged.Discard()
	if err := to.state.Install(staged); err != nil {
		return err
	}
	return from.replica.Replay(to.state)
}
