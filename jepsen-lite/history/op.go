package history

import (
	"time"

	"github.com/synodsync/synod/protocol"
)

// Field is the one field that workloads write. Its value is the write's ID.
const Field = "value"

// StartingGold is what a new player has.
const StartingGold = 1000

// Kind is what a request is for.
type Kind string

// The kinds of request.
const (
	// Read and Swap are a register's read and its write with an expected version.
	Read Kind = "read"
	Swap Kind = "swap"
	// Edit is a push that may conflict, and Look is a read that prepares one.
	Edit Kind = "edit"
	Look Kind = "look"
	// Count is a push to a space that is being pruned.
	Count Kind = "count"
	// Put is a plain write, with a key or without.
	Put Kind = "put"
	// Command and Sync change and read a wallet.
	Command Kind = "command"
	Sync    Kind = "sync"
	// Pull is a page of a feed, asked for or streamed.
	Pull   Kind = "pull"
	Prune  Kind = "prune"
	Deploy Kind = "deploy"
	// Bulk fills and erases a space that only checksums vouch for.
	Bulk Kind = "bulk"
)

// Kinds lists the kinds of request.
func Kinds() []Kind {
	return []Kind{Read, Swap, Edit, Look, Count, Put, Command, Sync, Pull, Prune, Deploy, Bulk}
}

// Outcome is what a client knows of a request's effect.
type Outcome string

// The outcomes of a request.
const (
	// OK means that the cluster gave its verdict, which may be a refusal.
	OK Outcome = "ok"
	// Failed means that it was certainly not applied.
	Failed Outcome = "failed"
	// Unknown means that it may have been applied, or may yet be.
	Unknown Outcome = "unknown"
)

// Op is one request, sent once.
type Op struct {
	Index   int           `json:"index"`
	Client  string        `json:"client"`
	Node    string        `json:"node"`
	Kind    Kind          `json:"kind"`
	Space   string        `json:"space,omitzero"`
	Entity  string        `json:"entity,omitzero"`
	Request string        `json:"request"`
	Start   time.Duration `json:"start"`
	End     time.Duration `json:"end"`
	Outcome Outcome       `json:"outcome"`
	Error   string        `json:"error,omitzero"`
	// Surprise says that the reply is one that this request must never get.
	Surprise bool `json:"surprise,omitzero"`

	Writes []Write `json:"writes,omitzero"`
	// Fresh says that a pull had no cursor. Stale says that it needed no quorum,
	// and Waits that its time was spent waiting for news.
	Fresh bool `json:"fresh,omitzero"`
	Stale bool `json:"stale,omitzero"`
	Waits bool `json:"waits,omitzero"`

	// At most one of these is set. Results has one for each of Writes.
	Results  []protocol.Result  `json:"results,omitzero"`
	Record   *protocol.Record   `json:"record,omitzero"`
	Envelope *protocol.Envelope `json:"envelope,omitzero"`
	Page     *protocol.Page     `json:"page,omitzero"`
	Problem  *protocol.Problem  `json:"problem,omitzero"`
}

// Write is one change that a client wants. It keeps its ID when it is sent again.
type Write struct {
	// ID is unique in a run, and can be told from the commit that the write makes.
	ID     string `json:"id"`
	Entity string `json:"entity,omitzero"`
	// Base is the version that the writer expects, or saw last.
	Base int64 `json:"base,omitzero"`
	// Resolves lists the writes whose conflicting values it discards.
	Resolves []string `json:"resolves,omitzero"`
	// Gold and Tokens are what it adds to a wallet.
	Gold   int64 `json:"gold,omitzero"`
	Tokens int64 `json:"tokens,omitzero"`
}

// CommandID is the ID of the write that calls a command with a canonical intent.
func CommandID(name, intent string) string { return name + " " + intent }
