package metrics

import (
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
)

// State is a node as it is at one moment.
type State struct {
	Ready                         bool
	NodesAlive, NodesDead         int
	GroupsMoving                  int
	DiskFreeBytes, DiskTotalBytes uint64
	DiskShort                     bool
	AppVersion, Logic             int64
	Replicas                      []Replica
}

// Replica is one of the node's replicas. The directory is shard -1.
type Replica struct {
	Shard             int
	Leads, HasLeader  bool
	Applied, Lag      uint64
	LogBytes, Waiting int64
}

type stateCollector func() State

func (c stateCollector) Describe(chan<- *prometheus.Desc) {}

func (c stateCollector) Collect(out chan<- prometheus.Metric) {
	var labels prometheus.Labels
	gauge := func(name, help string, value float64) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(namespace+"_"+name, help, nil, labels), prometheus.GaugeValue, value)
	}
	s := c()
	gauge("ready", "Whether this node is ready.", one(s.Ready))
	gauge("nodes_alive", "Members that seem alive from this node.", float64(s.NodesAlive))
	gauge("nodes_dead", "Members that seem dead from this node.", float64(s.NodesDead))
	gauge("moves_active", "Groups whose replicas are being changed.", float64(s.GroupsMoving))
	gauge("disk_free_bytes", "Free space where the data folder is.", float64(s.DiskFreeBytes))
	gauge("disk_total_bytes", "All space where the data folder is.", float64(s.DiskTotalBytes))
	gauge("disk_short", "Whether this node has too little space to take writes.", one(s.DiskShort))
	gauge("app_version", "Version of the deployed app.", float64(s.AppVersion))
	gauge("logic_version", "Logic version that the cluster runs.", float64(s.Logic))
	for _, r := range s.Replicas {
		labels = prometheus.Labels{"shard": strconv.Itoa(r.Shard)}
		gauge("shard_leads", "Whether this node leads the shard.", one(r.Leads))
		gauge("shard_has_leader", "Whether this node knows of a leader of the shard.", one(r.HasLeader))
		gauge("shard_applied_index", "Last log entry that this replica has applied.", float64(r.Applied))
		gauge("shard_lag_entries", "Entries that this replica has yet to apply, or on a leader, that its furthest follower has yet to store.", float64(r.Lag))
		gauge("shard_log_bytes", "Size of this replica's Raft log.", float64(r.LogBytes))
		gauge("shard_queue_bytes", "Size of the requests that wait for this leader.", float64(r.Waiting))
	}
}

func one(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}
