package cluster

import (
	"cmp"
	"crypto/rand"
	"slices"

	"github.com/google/uuid"

	"github.com/synodsync/synod/internal/store"
)

// newGenesis lays out a new cluster on its founders.
func newGenesis(founders []member, config *Config) *directory {
	d := &directory{Cluster: uuid.NewString(), Epoch: config.Now().UnixMilli(), SealKey: make([]byte, 32), Copies: config.Replicas, Members: founders}
	// It is documented never to fail.
	_, _ = rand.Read(d.SealKey)
	for i := range d.Members {
		d.Members[i].Replica = d.nextReplica()
	}
	for _, i := range spread(founders, d.Copies, make([]int, len(founders))) {
		d.Members[i].Voter = true
	}

	held, led := make([]int, len(founders)), make([]int, len(founders))
	for s := range config.Shards {
		chosen := spread(founders, d.Copies, held)
		slices.SortStableFunc(chosen, func(a, b int) int { return cmp.Compare(led[a], led[b]) })
		led[chosen[0]]++
		p := plan{FirstSlot: s * store.Slots / config.Shards, LastSlot: (s+1)*store.Slots/config.Shards - 1}
		for _, i := range chosen {
			p.Voters = append(p.Voters, placement{Node: founders[i].ID, Replica: d.nextReplica()})
		}
		d.Shards = append(d.Shards, p)
	}
	return d
}

// spread picks nodes for the copies of one group, in as many zones as it can and
// then by how little they hold, and counts them in held.
func spread(nodes []member, copies int, held []int) (chosen []int) {
	inZone := map[string]int{}
	for range min(copies, len(nodes)) {
		best := -1
		for i, node := range nodes {
			if !slices.Contains(chosen, i) &&
				(best < 0 || cmp.Or(cmp.Compare(inZone[node.Zone], inZone[nodes[best].Zone]), cmp.Compare(held[i], held[best])) < 0) {
				best = i
			}
		}
		chosen = append(chosen, best)
		inZone[nodes[best].Zone]++
		held[best]++
	}
	return chosen
}
