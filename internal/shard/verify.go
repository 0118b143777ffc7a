package shard

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/synodsync/synod/internal/fsm"
	"github.com/synodsync/synod/internal/peer"
)

// checkpointWait is how long a replica may take to reach a checkpoint.
const checkpointWait = 20 * time.Second

// Checksum is one replica's sum of its state, or why it gave none.
type Checksum struct {
	Replica ID
	Sum     []byte
	Err     error
}

// Verify has every replica sum its state as of one new entry, whose index it
// returns. Only the leader can do it.
func (r *Replica) Verify(ctx context.Context) (index uint64, sums []Checksum, err error) {
	// A replica that is catching up may pass the entry by a snapshot.
	const attempts = 3
	missed := func(c Checksum) bool { return errors.Is(c.Err, fsm.ErrNoCheckpoint) }
	for i := 0; i == 0 || i < attempts && slices.ContainsFunc(sums, missed); i++ {
		checkpoint := new(proposal)
		if err := r.submit(ctx, checkpoint); err != nil {
			return 0, nil, err
		}
		index, sums = checkpoint.index, r.collect(ctx, checkpoint.index)
	}
	return index, sums, nil
}

func (r *Replica) collect(ctx context.Context, index uint64) []Checksum {
	members := r.life.Load().members()
	sums := make([]Checksum, len(members))
	var asking sync.WaitGroup
	for i, server := range members {
		asking.Go(func() {
			sums[i].Replica = parseID(server.ID)
			var reply checksumReply
			err := r.host.call(ctx, sums[i].Replica, peer.MethodChecksum, &point{Index: index}, &reply)
			if sums[i].Sum, sums[i].Err = reply.Sum, err; reply.Missed {
				sums[i].Err = fsm.ErrNoCheckpoint
			}
		})
	}
	asking.Wait()
	return sums
}

func (r *Replica) onChecksum(ctx context.Context, checkpoint *point) (*checksumReply, error) {
	waiting, cancel := context.WithTimeout(ctx, checkpointWait)
	defer cancel()
	if r.config.FSM.Await(waiting, checkpoint.Index) != nil {
		return nil, ErrBehind
	}
	sum, err := r.config.FSM.Checksum(ctx, checkpoint.Index)
	if errors.Is(err, fsm.ErrNoCheckpoint) {
		return &checksumReply{Missed: true}, nil
	}
	return &checksumReply{Sum: sum[:]}, err
}
