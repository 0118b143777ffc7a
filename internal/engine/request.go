package engine

// This file is the form in which a request travels in a shard's log. Any change
// to a struct here needs a new fsm.Format.

//go:generate go tool msgp -io=false -tests=false
//msgp:tuple Request Caller Push Item Write Call Sync Claim

// Request is one atomic piece of work in one space. At most one of the members
// from Push on is set; with none, it only prunes what is due.
type Request struct {
	Space  string
	Caller Caller
	// Epoch, if set, must be the space's.
	Epoch *int64

	Push         *Push
	Write        *Write
	Call         *Call
	Sync         *Sync
	Claim        *Claim
	PruneThrough int64
	Erase        bool
}

// Caller is who a verified token speaks for.
type Caller struct {
	Actor, Integration string
	Admin              bool
	Roles              []string
	// Attributes is a canonical JSON object, or empty.
	Attributes []byte
}

// Push is a list of mutations to apply in order.
type Push struct {
	// Pull asks for pull_required instead of a stored conflict.
	Pull  bool
	Items []Item
}

// Item is a mutation with what was found out about it before it was logged.
type Item struct {
	Mutation Mutation
	// Fault says what is wrong with its shape. Only its ID is set then.
	Fault string
	// Foreign says that another space has claimed its id.
	Foreign bool
}

// Method is the kind of a plain write.
type Method uint8

// The kinds of plain write.
const (
	MethodPut Method = iota
	MethodPatch
	MethodDelete
)

// Write is a change with no replica, based on the record's current version.
type Write struct {
	Method             Method
	Collection, Entity string
	Operations         []Operation
	// The preconditions: a version, any live version, or none.
	IfVersion        *int64
	IfLive, IfAbsent bool
	// Key, if set, makes the write safe to repeat.
	Key         string
	Fingerprint Fingerprint
}

// Call asks for a command to be run.
type Call struct {
	Command string
	// Intent is a canonical JSON object.
	Intent []byte
	// Key, if set, makes the call safe to repeat.
	Key         string
	Fingerprint Fingerprint
	// Known, unless empty, lists the only capabilities that the reply shows.
	Known []string
}

// Sync brings capabilities up to date with the clock and the app, and returns them.
type Sync struct {
	// Capabilities is sorted.
	Capabilities []string
}

// Claim reserves mutation ids for one space.
type Claim struct {
	Space string
	IDs   []string
}
