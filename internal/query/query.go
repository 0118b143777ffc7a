package query

import "github.com/synodsync/synod/internal/engine"

// A query may be forwarded, so any change to a struct here needs a new peer.Format.

//go:generate go tool msgp -io=false -tests=false
//msgp:tuple Query Param

// Kind is what a query asks for.
type Kind uint8

// The kinds of query, with the members that each uses.
const (
	KindRecord     Kind = iota // Collection, Entity, Origins
	KindRecords                // Collection, After, Limit, Origins
	KindConflicts              // Collection, Entity, After, Limit
	KindReceipt                // Name
	KindReplica                // Name
	KindPull                   // Cursor, View, Params, Limit
	KindHints                  // Cursor, View, Params, and Name for a replica to leave out
	KindProjection             // Name
	KindSync                   // Capabilities, Now
	KindSpaces                 // Name for a prefix, After, Limit; it is about a whole shard
	KindSummary                // After, Limit
)

// Query is one read of one space.
type Query struct {
	Kind Kind
	// App is the version of the app that authorised it.
	App    int64
	Space  string
	Caller engine.Caller
	// Epoch, if set, must be the space's.
	Epoch *int64
	// Stale says that the state need not be the latest.
	Stale bool

	Collection, Entity, Name string
	After                    string
	Limit                    int
	Origins                  bool
	Cursor, View             string
	// Params is sorted by name.
	Params       []Param
	Capabilities []string
	Now          int64
}

// Param is one parameter of a view.
type Param struct {
	Name, Value string
}
