package cluster

import "github.com/synodsync/synod/internal/fsm"

// This file is the stored format of the directory and of a node's identity. Any
// change to a struct here needs a new store.Format, fsm.Format or raftlog.Format.

//go:generate go tool msgp -io=false -tests=false -unexported
//msgp:tuple directory member plan placement amendment identity

// directory is the cluster's description of itself. As it is at founding, it is
// the genesis record. It is never changed in place.
type directory struct {
	Cluster string
	// Epoch is the founding time, in Unix milliseconds.
	Epoch   int64
	SealKey []byte
	// Copies is how many voters each group should have.
	Copies int
	// LastReplica is the highest replica number given out.
	LastReplica uint32
	Members     []member
	Shards      []plan
	App         fsm.Deployment
}

type member struct {
	ID, Name, Zone string
	// Replica is the number of its replica of the directory.
	Replica uint32
	// Voter says whether that replica should vote.
	Voter bool
}

// plan says which slots a shard holds, and which replicas it should have.
type plan struct {
	FirstSlot, LastSlot int
	// Voters starts with the one that should lead.
	Voters []placement
}

type placement struct {
	Node    string
	Replica uint32
}

// amendment is a command of the directory's log. One member is set.
type amendment struct {
	Admit *member
	// Deploy is the app's files. The directory gives them their version.
	Deploy *fsm.Deployment
}

// identity is what a node knows of itself. A node that loses it is a new node.
type identity struct {
	ID, Name string
	// Boots counts the node's starts, to tell its present address from past ones.
	Boots int64
	// Cluster is set once the node has a genesis record or has been admitted.
	Cluster string
	Genesis *directory
	// Replica is the number of its replica of the directory, set once it may start Raft.
	Replica uint32
	// Secrets has a fingerprint of each secret with which it was last in its cluster.
	Secrets []string
	// Seeds lists where it last heard other nodes gossip.
	Seeds []string
}
