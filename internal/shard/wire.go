package shard

// This file is what replicas say to each other. Any change to a struct here
// needs a new peer.Format. A call goes after its recipient's number, as 4 bytes.

//go:generate go tool msgp -io=false -tests=false -unexported
//msgp:tuple appendCall entry appendReply Condition voteCall point snapshotOffer verdict checksumReply

type appendCall struct {
	From                string
	Term                uint64
	PrevIndex, PrevTerm uint64
	Commit              uint64
	Entries             []entry
}

// last is the entry up to which the call shows the two logs to match.
func (c *appendCall) last() uint64 { return c.PrevIndex + uint64(len(c.Entries)) }

type entry struct {
	Index, Term uint64
	Type        uint8
	Data        []byte `msg:",zerocopy"`
}

type appendReply struct {
	Term, LastIndex         uint64
	Success, NoRetryBackoff bool
	// Clock is the follower's time, in Unix milliseconds.
	Clock     int64
	Condition Condition
}

// Condition is how a replica's node is doing.
type Condition struct {
	// Watched asks to hear of each commit at once.
	Watched bool
	// Unwilling asks not to be handed the lead.
	Unwilling bool
	// Short says that the disk has too little space for new writes, and Full that
	// it has too little even for those that others have taken.
	Short, Full bool
}

type voteCall struct {
	From                string
	Term                uint64
	LastIndex, LastTerm uint64
	Pre, Transfer       bool
}

// point is a replica's term, and an index that the call gives its meaning.
type point struct {
	From        string
	Term, Index uint64
}

type snapshotOffer struct {
	To               uint32
	From             string
	Term             uint64
	Index, IndexTerm uint64
}

// verdict answers a vote or a snapshot. Wanted asks for the snapshot's data.
type verdict struct {
	Term            uint64
	Granted, Wanted bool
}

type checksumReply struct {
	Sum []byte
	// Missed says that the replica does not have the checkpoint.
	Missed bool
}
