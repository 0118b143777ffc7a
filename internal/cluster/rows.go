package cluster

import "github.com/synodsync/synod/internal/fsm"

// This file is the stored format of the directory and of a node's identity. Any
// change to a struct here needs a new store.Format, fsm.Format or raftlog.Format.

//go:generate go tool msgp -io=false -tests=false -unexported
//msgp:tuple directory member plan replicaAt amendment move rebuild drain restoreStep identity

// directory is the cluster's description of itself. As it is at founding, it is
// the genesis record. It is never changed in place.
type directory struct {
	Cluster string
	SealKey []byte
	// Copies is how many voters each group should have.
	Copies int
	// LastReplica is the highest replica number given out.
	LastReplica uint32
	// Logic is the version of the rules that entries are stamped with.
	Logic byte
	// Every member has a replica of the directory. Own says which of those vote.
	Members []member
	Own     plan
	Shards  []plan
	// Drained lists former members, which stay out until they are restarted.
	Drained []member
	App     fsm.Deployment
	// Dirty says that the shards may hold a part of a restore.
	Dirty bool
}

type member struct {
	ID, Name, Zone string
	// Replica is the number of its replica of the directory.
	Replica uint32
	// Logic is the latest version that it supports, and Boots counts its starts.
	Logic byte
	Boots int64
	// Lost says that a new node has taken its name.
	Draining, Lost bool
}

// plan says which slots a shard holds, and which replicas it should have.
type plan struct {
	FirstSlot, LastSlot int
	// Voters starts with the one that should lead.
	Voters []replicaAt
	// Moving says that the group has yet to reach Voters. Until it has, the
	// Retiring replicas keep running.
	Moving   bool
	Retiring []replicaAt
	// Generation rises with each change of Voters.
	Generation int64
}

type replicaAt struct {
	Node    string
	Replica uint32
}

// amendment is a command of the directory's log. One member is set.
type amendment struct {
	Admit, Remove *member
	Drain         *drain
	Move, Settle  *move
	Rebuild       *rebuild
	Restore       *restoreStep
	// Deploy is the app's files. The directory gives them their version.
	Deploy *fsm.Deployment
}

// move changes a group's voters, or with none, says that it has reached them. It
// counts only if the group's plan is still at Generation.
type move struct {
	Group      int
	Generation int64
	Voters     []string
}

type rebuild struct {
	Group   int
	Replica uint32
}

// drain names the node to drain, and the members that its sender thinks dead.
type drain struct {
	Name string
	Dead []string
}

// restoreStep is one step of the restore that closed the cluster at Version.
type restoreStep struct {
	Phase   restorePhase
	Version int64
	// Files and Epoch are for phaseOpen.
	Files []fsm.File
	Epoch int64
}

type restorePhase uint8

const (
	phaseClose restorePhase = iota
	phaseLoad
	phaseOpen
)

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
	// Held gives, for each shard, the number of the replica whose data it has, or 0.
	Held []uint32
	// Secrets has a fingerprint of each secret with which it was last in its cluster.
	Secrets []string
	// Seeds lists where it last heard other nodes gossip.
	Seeds []string
}
