package protocol

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Page is the reply of GET /v1/spaces/{space}/pull.
type Page struct {
	Records []Record `json:"records"`
	Commits []Commit `json:"commits"`
	Cursor  string   `json:"cursor"`
	// Through is the highest commit that the reader has been brought up to.
	Through int64 `json:"through"`
	More    bool  `json:"more"`
}

// Commit is one step of a space's history, as one reader sees it.
type Commit struct {
	Commit     int64      `json:"commit"`
	Time       time.Time  `json:"time"`
	Provenance Provenance `json:"provenance"`
	Changes    []Change   `json:"changes"`
}

// Change is one effect of a commit. Kind says which other members are set.
type Change struct {
	Kind       ChangeKind `json:"kind"`
	Record     *Record    `json:"record,omitzero"`
	Collection string     `json:"collection,omitzero"`
	Entity     string     `json:"entity,omitzero"`
	Version    int64      `json:"version,omitzero"`
	Group      *Group     `json:"group,omitzero"`
	// Result is a [Result] in a mutation change, and a command's own in a command change.
	Result        jsontext.Value `json:"result,omitzero"`
	Name          string         `json:"name,omitzero"`
	Intent        jsontext.Value `json:"intent,omitzero"`
	Capability    string         `json:"capability,omitzero"`
	StateRevision int64          `json:"state_revision,omitzero"`
}

// ChangeKind is the kind of a change. Readers pass over kinds they don't know.
type ChangeKind string

// The kinds of change.
const (
	ChangeRecord     ChangeKind = "record"
	ChangeDeleted    ChangeKind = "deleted"
	ChangeLeft       ChangeKind = "left"
	ChangeConflict   ChangeKind = "conflict"
	ChangeMutation   ChangeKind = "mutation"
	ChangeCommand    ChangeKind = "command"
	ChangeProjection ChangeKind = "projection"
)

// Headers of the API.
const (
	HeaderEpoch          = "Synod-Epoch"
	HeaderIdempotencyKey = "Idempotency-Key"
	HeaderCapabilities   = "Synod-Capabilities"
)

// History is the reply of pruning or erasing a space. The commits after Pruned,
// up to Commit, are kept.
type History struct {
	Epoch  int64 `json:"epoch"`
	Commit int64 `json:"commit"`
	Pruned int64 `json:"pruned"`
}
