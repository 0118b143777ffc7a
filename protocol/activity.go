package protocol

import "time"

// Activity is the reply of GET /v1/cluster/activity. It leaves out the nodes
// that did not answer in time.
type Activity struct {
	// Node is the name of the node that gathered it.
	Node  string         `json:"node"`
	Nodes []NodeActivity `json:"nodes"`
}

// NodeActivity is what one node has done since it started, as of Time on its
// own clock. Only requests about a space count, on the node that took them.
type NodeActivity struct {
	Name     string    `json:"name"`
	Time     time.Time `json:"time"`
	Requests uint64    `json:"requests"`
	// Failures counts the requests answered with 429, or with 500 and above.
	Failures uint64 `json:"failures"`
	// Timed counts the requests that were no stream or long poll. Latency sorts them.
	Timed   uint64   `json:"timed"`
	Latency []Bucket `json:"latency"`
	Leads   []Lead   `json:"leads"`
}

// Bucket counts the requests that took at most Seconds.
type Bucket struct {
	Seconds float64 `json:"seconds"`
	Count   uint64  `json:"count"`
}

// Lead is a Raft group as its leader sees it.
type Lead struct {
	Shard int `json:"shard"`
	// Index is that of the log's last entry.
	Index uint64 `json:"index"`
	// Lag is how many entries each other replica has yet to store, by node. It
	// leaves out those that have not told this leader how far they are.
	Lag map[string]uint64 `json:"lag"`
}
