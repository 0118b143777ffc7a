package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"time"

	"github.com/synodsync/synod/internal/backup"
	"github.com/synodsync/synod/internal/peer"
	"github.com/synodsync/synod/internal/store"
	"github.com/synodsync/synod/internal/wait"
	"github.com/synodsync/synod/protocol"
)

// quorumPatience is how long a backup that can do without a quorum looks for one.
const quorumPatience = 2 * time.Second

var errNoSource = errors.New("no replica is in touch with a majority")

// Backup writes a backup of the cluster, each shard as of one moment after the
// call. If it returns a problem, it has not called open. Any later failure is
// written into the backup, which then does not count as whole.
func (n *Node) Backup(ctx context.Context, withoutQuorum bool, open func() io.Writer) *protocol.Problem {
	if _, problem := n.awaitServing(ctx); problem != nil {
		return problem
	}
	waiting, cancel := context.WithTimeout(ctx, backupPatience(withoutQuorum))
	defer cancel()
	known, problem := n.latestKnowledge(waiting)
	if problem != nil && !withoutQuorum {
		return problem
	}
	if known.App.Closed {
		return closedProblem()
	}
	w := backup.NewWriter(open(), backup.Header{
		Rows: store.Format, Cluster: known.Cluster, Time: n.config.Now().UTC(), Epoch: known.App.Epoch, Shards: len(n.shards), App: known.App.Texts(),
	})
	for _, g := range n.shards {
		err := n.backUpShard(ctx, w, g, backupPatience(withoutQuorum))
		if withoutQuorum && errors.Is(err, errNoSource) {
			err = n.salvageShard(ctx, w, g)
		}
		if err != nil {
			w.Fail(fmt.Errorf("shard %d: %w", g.id, err))
			return nil
		}
	}
	// If it cannot be written, the reader finds the backup cut short.
	_ = w.End()
	return nil
}

func backupPatience(withoutQuorum bool) time.Duration {
	if withoutQuorum {
		return quorumPatience
	}
	return Patience
}

// backUpShard copies from any replica that is up to date, this node's first.
func (n *Node) backUpShard(ctx context.Context, w *backup.Writer, g *group, patience time.Duration) error {
	for deadline := time.Now().Add(patience); ; {
		sources := n.known.Load().Shards[g.id].nodes()
		if i := slices.Index(sources, n.id()); i > 0 {
			sources[0], sources[i] = sources[i], sources[0]
		}
		for _, node := range sources {
			if err := n.copyShard(ctx, w, node, &export{Group: g.id}, ""); !errors.Is(err, errNoSource) {
				return err
			}
		}
		if time.Now().After(deadline) || !wait.For(ctx, upkeepInterval) {
			return errNoSource
		}
	}
}

// copyShard returns errNoSource if the node turned it down before any row.
func (n *Node) copyShard(ctx context.Context, w *backup.Writer, node string, request *export, warning string) error {
	message, err := request.MarshalMsg(nil)
	if err != nil {
		return err
	}
	began := false
	err = n.network.Stream(ctx, node, peer.MethodExport, func(conn net.Conn) error {
		if err := peer.WriteMessage(conn, message); err != nil {
			return err
		}
		// An empty message says only that the export is still being prepared.
		for reply := []byte(nil); len(reply) == 0; {
			if reply, err = peer.ReadMessage(conn); err != nil {
				return err
			}
		}
		began = true
		if err := w.Shard(backup.Shard{ID: request.Group, Warning: warning}); err != nil {
			return err
		}
		return store.ReadExport(conn, func(key, value []byte) error {
			if space, rest, ok := store.Portable(key); ok {
				return w.Row(backup.Row{Space: space, Key: rest, Value: value})
			}
			return nil
		})
	})
	if !began {
		return errNoSource
	}
	return err
}
