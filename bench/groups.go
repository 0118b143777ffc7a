package main

import (
	"slices"
	"time"
)

// manyClients keeps a cluster at full load with a mutation a request.
const manyClients = 256

// group is workloads that are run together. A workload is in one group.
type group struct {
	name      string
	about     string
	workloads []workload
}

// sizes says how far the long workloads go.
type sizes struct {
	records        int
	soak, overload time.Duration
}

func groups(s sizes) []group {
	return []group{
		{"peers", "Synod beside etcd and NATS", []workload{
			writeRate("spaces", "256 clients, a mutation a request, a space each", manyClients, 1, ownSpace, shape{}),
			writeRate("onespace", "256 clients, a mutation a request, one space", manyClients, 1, sharedSpace, shape{}),
			writeRate("batch", "16 clients, 100 mutations a request", 16, 100, ownSpace, shape{}),
			randomWrites(),
			writeRate("random-batch", "16 clients, 100 mutations a request, random ids", 16, 100, ownSpace, shape{randomIDs: true}),
			updates(),
			writeLatency(),
			readRate(),
			catchUp(),
			firstSync(),
			failover(),
			purchases("purchases", "Purchases, 256 players", false),
			purchases("scripted", "Purchases by a scripted command", true),
			fanOut(),
		}},
		{"readers", "what streams and pages cost", []workload{
			watchDelay(),
			stalledWrites("unstalled", "64 clients in one space, with no reader", 0),
			stalledWrites("stalled", "The same, with a stalled reader on each node", usualNodes),
			idleStreamCost(),
			pageCost("page-thousand", "a thousand", 1000),
			pageCost("page-million", "a million", 1_000_000),
		}},
		{"cliffs", "hard cases, each beside its plain counterpart", []workload{
			thousandSpaces(),
			largeValues(),
			wideCreates(),
			wideUpdates(),
			conflicts(),
			withRules(randomWrites().variant("rules", "Writes under rules and a schema")),
			withRules(readRate().variant("rules-reads", "Reads under rules")),
			withManyShards(randomWrites().variant("shards", "Writes on 64 shards")),
			idleCluster(),
			withManyShards(idleCluster().variant("idle-shards", "The busiest idle node, with 64 shards")),
		}},
		{"roles", "processor time by role and cluster size", []workload{roles(3), roles(5), roles(7)}},
		{"long", "minutes a round, so give -rounds 1", []workload{tenMillion(s.records), soak(s.soak), overload(s.overload)}},
	}
}

func allWorkloads(all []group) (works []workload) {
	for _, g := range all {
		works = slices.Concat(works, g.workloads)
	}
	return works
}
