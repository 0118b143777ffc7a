package shard

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"

	"github.com/tinylib/msgp/msgp"

	"github.com/synodsync/synod/internal/peer"
)

// Host passes a node's incoming Raft calls to its replicas.
type Host struct {
	network  *peer.Network
	replicas sync.Map // by number
}

// NewHost makes the network answer Raft calls.
func NewHost(network *peer.Network) *Host {
	h := &Host{network: network}
	handle(h, peer.MethodAppend, (*Replica).onAppend)
	handle(h, peer.MethodVote, (*Replica).onVote)
	handle(h, peer.MethodTimeoutNow, (*Replica).onTimeoutNow)
	handle(h, peer.MethodTerm, (*Replica).onTerm)
	handle(h, peer.MethodReadIndex, (*Replica).onReadIndex)
	handle(h, peer.MethodAnnounce, (*Replica).onAnnounce)
	handle(h, peer.MethodChecksum, (*Replica).onChecksum)
	handle(h, peer.MethodOrphaned, (*Replica).onOrphaned)
	network.HandleHangUp(h.onHangUp)
	network.HandleStream(peer.MethodSnapshot, h.receiveSnapshot)
	return h
}

func (h *Host) replica(number uint32) (*Replica, error) {
	if r, ok := h.replicas.Load(number); ok {
		return r.(*Replica), nil
	}
	return nil, fmt.Errorf("replica %d is not running on this node", number)
}

const numberBytes = 4

func handle[Call any, PCall interface {
	*Call
	msgp.Unmarshaler
}, Reply msgp.Marshaler](h *Host, method peer.Method, answer func(*Replica, context.Context, PCall) (Reply, error)) {
	h.network.Handle(method, func(ctx context.Context, request []byte) ([]byte, error) {
		if len(request) < numberBytes {
			return nil, errors.New("the call names no replica")
		}
		r, err := h.replica(binary.BigEndian.Uint32(request))
		if err != nil {
			return nil, err
		}
		call := PCall(new(Call))
		if _, err := call.UnmarshalMsg(request[numberBytes:]); err != nil {
			return nil, err
		}
		reply, err := answer(r, ctx, call)
		if err != nil {
			return nil, err
		}
		return reply.MarshalMsg(nil)
	})
}

// call makes one call to another replica.
func (h *Host) call(ctx context.Context, to ID, method peer.Method, call, reply message) error {
	return h.callUnless(ctx, nil, to, method, call, reply)
}

// callUnless is like call, but gives up when abort is closed.
func (h *Host) callUnless(ctx context.Context, abort <-chan struct{}, to ID, method peer.Method, call, reply message) error {
	request, err := call.MarshalMsg(binary.BigEndian.AppendUint32(nil, to.Number))
	if err != nil {
		return err
	}
	response, err := h.network.Call(ctx, to.Node, peer.LaneRaft, method, request, abort)
	if err != nil {
		return err
	}
	_, err = reply.UnmarshalMsg(response)
	return err
}

type message interface {
	msgp.Marshaler
	msgp.Unmarshaler
}
