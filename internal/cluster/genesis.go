package cluster

import (
	"crypto/rand"

	"github.com/google/uuid"

	"github.com/synodsync/synod/internal/fsm"
	"github.com/synodsync/synod/internal/placement"
	"github.com/synodsync/synod/internal/store"
)

// newGenesis lays out a new cluster on its founders.
func newGenesis(founders []member, config *Config) *directory {
	d := &directory{
		Cluster: uuid.NewString(), SealKey: make([]byte, 32), Copies: config.Replicas, Members: founders,
		App: fsm.Deployment{Epoch: config.Now().UnixMilli(), Closed: config.AwaitRestore},
	}
	rand.Read(d.SealKey)
	d.raiseLogic()
	var nodes []placement.Node
	for i, m := range founders {
		d.Members[i].Replica = d.nextReplica()
		nodes = append(nodes, placement.Node{ID: m.ID, Zone: m.Zone, Alive: true})
	}
	layOut := func(id int, group placement.Group) (voters []replicaAt) {
		for _, node := range group.Voters {
			voters = append(voters, d.place(id, node, nil))
		}
		return voters
	}
	d.Own.Voters = layOut(directoryGroup, placement.Found(nodes, 1, d.Copies)[0])
	for s, group := range placement.Found(nodes, config.Shards, d.Copies) {
		d.Shards = append(d.Shards, plan{FirstSlot: s * store.Slots / config.Shards, LastSlot: (s+1)*store.Slots/config.Shards - 1, Voters: layOut(s, group)})
	}
	return d
}
