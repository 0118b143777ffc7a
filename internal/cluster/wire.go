package cluster

import "github.com/synodsync/synod/internal/render"

// This file is what nodes say to each other. Any change to a struct here needs a
// new peer.Format.

//go:generate go tool msgp -io=false -tests=false -unexported
//msgp:tuple errand receipt standing mark export

// task is what an errand asks for, and so what its payload is.
type task uint8

const (
	taskPropose  task = iota // an fsm.Command, or an amendment
	taskQuery                // a query.Query
	taskVerify               // nothing
	taskDescribe             // nothing
	taskAwait                // a mark
	taskAdmit                // a member
	taskExtent               // nothing
	taskCondemn              // nothing
	taskAwaitApp             // nothing; Version says which
	taskActivity             // nothing
)

// errand is a request for a group, in the form in which any node can carry it out.
type errand struct {
	Task  task
	Group int
	// Space is the space that it is about, if any.
	Space   string
	Version int64
	Payload []byte `msg:",zerocopy"`
	// Urgent lets a proposal through when disks are nearly full.
	Urgent bool
	// TimeoutMs, unless 0, is how long the node that carries it out may take.
	TimeoutMs int64
}

// receipt answers an errand that was forwarded.
type receipt struct {
	// Setback, unless 0, stands for an error; see setbacks.
	Setback int
	// Leader is the id of the node that leads the group, if it is known.
	Leader string
	Answer render.Answer
}

// standing is what a node tells those who would found a cluster with it, or join its own.
type standing struct {
	Member   member
	Founders []string
	Cluster  string
	Genesis  *directory
	// Started says that it runs Raft.
	Started bool
}

// mark is how far a space has got.
type mark struct {
	Erased, Commit int64
}

// export asks for a shard's state. Salvage asks for it with no quorum, and with
// the whole log applied.
type export struct {
	Group   int
	Salvage bool
}
