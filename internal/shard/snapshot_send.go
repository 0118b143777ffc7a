package shard

import (
	"context"
	"errors"
	"io"
	"net"

	"github.com/hashicorp/raft"

	"github.com/synodsync/synod/internal/fsm"
	"github.com/synodsync/synod/internal/peer"
	"github.com/synodsync/synod/internal/store"
)

// snapshots is a [raft.SnapshotStore] whose one snapshot is the live state.
type snapshots struct{ fsm *fsm.FSM }

func (snapshots) Create(raft.SnapshotVersion, uint64, uint64, raft.Configuration, uint64, raft.Transport) (raft.SnapshotSink, error) {
	return nil, errors.ErrUnsupported
}

func (s snapshots) List() ([]*raft.SnapshotMeta, error) {
	if position := s.fsm.Position(); position.Index > 0 {
		return []*raft.SnapshotMeta{describe(position)}, nil
	}
	return nil, nil
}

func (s snapshots) Open(string) (*raft.SnapshotMeta, io.ReadCloser, error) {
	view, err := s.fsm.View(context.Background())
	if err != nil {
		return nil, nil, err
	}
	return describe(view.Position()), &snapshot{view: view}, nil
}

func describe(position store.Position) *raft.SnapshotMeta {
	return &raft.SnapshotMeta{
		Version: raft.SnapshotVersionMax, ID: "state", Index: position.Index, Term: position.Term,
		Configuration: raft.DecodeConfiguration(position.Configuration), ConfigurationIndex: position.ConfigurationIndex,
	}
}

// snapshot carries a view from Open, through raft, to InstallSnapshot.
type snapshot struct{ view *store.View }

func (*snapshot) Read([]byte) (int, error) { return 0, errors.ErrUnsupported }

func (s *snapshot) Close() error {
	view := s.view
	if s.view = nil; view == nil {
		return nil
	}
	return view.Close()
}

// InstallSnapshot implements [raft.Transport].
func (l *life) InstallSnapshot(id raft.ServerID, _ raft.ServerAddress, request *raft.InstallSnapshotRequest, response *raft.InstallSnapshotResponse, data io.Reader) error {
	<-l.started
	source, to := data.(*snapshot), parseID(id)
	offer := &snapshotOffer{To: to.Number, From: l.name, Term: request.Term, Index: request.LastLogIndex, IndexTerm: request.LastLogTerm}
	var reply verdict
	err := l.host.network.Stream(l.ctx, to.Node, peer.MethodSnapshot, func(conn net.Conn) error {
		if err := errors.Join(tell(conn, offer), hear(conn, &reply)); err != nil || !reply.Wanted {
			return err
		}
		l.config.Logger.Info("sending a snapshot", "to", to.String(), "index", offer.Index)
		defer l.followers.hold(id, offer.Index)()
		if _, err := source.view.Export(conn); err != nil {
			return err
		}
		return hear(conn, &reply)
	})
	if err = errors.Join(err, source.Close()); err != nil {
		// Waiting here for the follower to return keeps raft from backing off.
		_ = l.persist(id, offer.Term, func() error { return l.callWithin(callTimeout, id, peer.MethodTerm, &point{}, new(point)) })
		return err
	}
	response.Term, response.Success = reply.Term, reply.Granted
	return nil
}

func tell(conn net.Conn, m message) error {
	data, err := m.MarshalMsg(nil)
	if err != nil {
		return err
	}
	return peer.WriteMessage(conn, data)
}

func hear(conn net.Conn, m message) error {
	data, err := peer.ReadMessage(conn)
	if err == nil {
		_, err = m.UnmarshalMsg(data)
	}
	return err
}
