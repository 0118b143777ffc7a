package shard

import (
	"context"
	"errors"
	"io"
	"net"

	"github.com/synodsync/synod/internal/store"
)

func (h *Host) receiveSnapshot(ctx context.Context, conn net.Conn) error {
	var offer snapshotOffer
	if err := hear(conn, &offer); err != nil {
		return err
	}
	r, err := h.replica(offer.To)
	if err != nil {
		return err
	}
	if !r.receiving.TryLock() {
		return errors.New("another snapshot is arriving")
	}
	defer r.receiving.Unlock()

	reply, err := r.consider(ctx, &offer, nil)
	if err != nil {
		return err
	}
	if err := tell(conn, reply); err != nil || !reply.Wanted {
		return err
	}
	staged, err := r.config.FSM.Stage(whileRoom{conn, r})
	if err != nil {
		r.config.Logger.Warn("a snapshot did not arrive whole", "error", err)
		return err
	}
	defer staged.Discard()
	if staged.Position.Index != offer.Index || staged.Position.Term != offer.IndexTerm {
		return errors.New("the snapshot is not the one offered")
	}
	if reply, err = r.consider(ctx, &offer, staged); err != nil {
		return err
	}
	return tell(conn, reply)
}

// whileRoom stops a snapshot before it fills the disk, or once the replica closes.
type whileRoom struct {
	io.Reader
	replica *Replica
}

func (w whileRoom) Read(p []byte) (int, error) {
	if w.replica.config.Condition().Full {
		return 0, ErrDiskFull
	}
	if err := w.replica.ctx.Err(); err != nil {
		return 0, err
	}
	return w.Reader.Read(p)
}

// consider answers an offer, and installs the staged state if it has come and
// is still needed.
func (r *Replica) consider(ctx context.Context, offer *snapshotOffer, staged *store.Staged) (*verdict, error) {
	r.order.Lock()
	defer r.order.Unlock()
	// A heartbeat has raft check the sender's term, and move up to it.
	response, err := r.append(ctx, &appendCall{From: offer.From, Term: offer.Term})
	switch {
	case err != nil:
		return nil, err
	case !response.Success:
		return &verdict{Term: response.Term}, nil
	case r.covers(offer):
	case staged == nil && r.config.Condition().Short:
		return nil, ErrDiskFull
	case staged == nil:
		return &verdict{Term: response.Term, Wanted: true}, nil
	default:
		if err := r.install(staged); err != nil {
			r.config.Fail(err)
			return nil, err
		}
	}
	return &verdict{Term: response.Term, Granted: true}, nil
}

// covers reports whether the replica has the offer's last entry already. To
// install it then would erase later entries that the replica has acknowledged.
// Only an append can change the answer, and the caller holds order.
func (r *Replica) covers(offer *snapshotOffer) bool {
	return r.config.FSM.Position().Index >= offer.Index || r.config.Log.Has(offer.Index, offer.IndexTerm)
}

func (r *Replica) install(staged *store.Staged) error {
	r.life.Load().stop()
	if err := r.config.FSM.Install(staged); err != nil {
		return err
	}
	r.config.Installed()
	r.config.Logger.Info("installed a snapshot", "index", staged.Position.Index)
	return r.startRaft()
}
