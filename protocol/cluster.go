package protocol

// Cluster is the reply of GET /v1/cluster.
type Cluster struct {
	ID string `json:"id"`
	// Logic is the version of the rules that the cluster runs.
	Logic int `json:"logic"`
	// Restoring says that the cluster serves no space until a restore is finished.
	Restoring bool    `json:"restoring,omitzero"`
	Nodes     []Node  `json:"nodes"`
	Shards    []Shard `json:"shards"`
	// Directory is the Raft group that holds the list of nodes and shards.
	Directory Shard `json:"directory"`
}

// Node is one member of a cluster.
type Node struct {
	Name  string    `json:"name"`
	ID    string    `json:"id"`
	State NodeState `json:"state"`
	Zone  string    `json:"zone,omitzero"`
	// Logic is the latest version of the rules that it supports.
	Logic int `json:"logic"`
	// Peer is the address on which other nodes last reached it.
	Peer string `json:"peer,omitzero"`
}

// NodeState is what the answering node knows of another's health.
type NodeState string

// The states of a node.
const (
	NodeAlive    NodeState = "alive"
	NodeDead     NodeState = "dead"
	NodeDraining NodeState = "draining"
)

// DirectoryID is the directory's id among the shards, which count from 0.
const DirectoryID = -1

// Shard is one Raft group, with nodes given by name. Leader is empty while it
// has none.
type Shard struct {
	ID       int      `json:"id"`
	Leader   string   `json:"leader"`
	Voters   []string `json:"voters"`
	Learners []string `json:"learners"`
	// Moving says that its replicas are being changed.
	Moving bool `json:"moving"`
}

// Verification is the reply of POST /v1/cluster/shards/{id}/verify: the
// checksum of each replica's state at one log index.
type Verification struct {
	Shard    int        `json:"shard"`
	Index    uint64     `json:"index"`
	Replicas []Checksum `json:"replicas"`
}

// Checksum is one replica's answer. Error is set instead if it gave none.
type Checksum struct {
	Node     string `json:"node"`
	Checksum string `json:"checksum,omitzero"`
	Error    string `json:"error,omitzero"`
}

// Restored is the reply of POST /v1/restore.
type Restored struct {
	Epoch  int64 `json:"epoch"`
	Spaces int64 `json:"spaces"`
}
