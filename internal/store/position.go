package store

//go:generate go tool msgp -io=false -tests=false
//msgp:tuple Position

// Position says how much of its log a group's state holds.
type Position struct {
	// Index and Term are those of the last entry applied in full.
	Index, Term uint64
	// Partial is how many commands of the next entry are applied too.
	Partial int
	// Configuration is the group's members as raft encodes them, as of the
	// entry at ConfigurationIndex.
	Configuration      []byte
	ConfigurationIndex uint64
}
