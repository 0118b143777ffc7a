package protocol

import "github.com/go-json-experiment/json/jsontext"

// Push is the body of POST /v1/spaces/{space}/push.
type Push struct {
	// Epoch, if set, must be the space's, or nothing is processed.
	Epoch      *int64     `json:"epoch,omitzero"`
	OnConflict OnConflict `json:"on_conflict,omitzero"`
	Mutations  []Mutation `json:"mutations"`
}

// OnConflict says what a push does about a conflict that would be preserved.
type OnConflict string

// The choices of OnConflict. The empty string means OnConflictResolve.
const (
	OnConflictResolve OnConflict = "resolve"
	OnConflictPull    OnConflict = "pull"
)

// Mutation is one edit to one record, numbered by the replica that made it.
type Mutation struct {
	ID              string      `json:"id"`
	Replica         string      `json:"replica"`
	Sequence        int64       `json:"sequence"`
	Collection      string      `json:"collection"`
	Entity          string      `json:"entity"`
	Kind            Kind        `json:"kind"`
	BaseVersion     int64       `json:"base_version,omitzero"`
	Operations      []Operation `json:"operations,omitzero"`
	DependsOn       string      `json:"depends_on,omitzero"`
	ExpectedVersion *int64      `json:"expected_version,omitzero"`
	// Atomic is true unless set.
	Atomic     *bool       `json:"atomic,omitzero"`
	Resolution *Resolution `json:"resolution,omitzero"`
}

// Kind is what a mutation does to its record.
type Kind string

// The kinds of mutation.
const (
	KindCreate  Kind = "create"
	KindUpdate  Kind = "update"
	KindDelete  Kind = "delete"
	KindResolve Kind = "resolve"
	KindRestore Kind = "restore"
)

// Operation sets or unsets one field.
type Operation struct {
	Op    Op             `json:"op"`
	Field string         `json:"field"`
	Value jsontext.Value `json:"value,omitzero"`
	// From is the value that the writer saw. It is kept, and decides nothing.
	From jsontext.Value `json:"from,omitzero"`
}

// Op is what an operation does to its field.
type Op string

// The operations on a field.
const (
	OpSet   Op = "set"
	OpUnset Op = "unset"
)

// Resolution names the candidates that a resolve mutation closes.
type Resolution struct {
	Group      string   `json:"group"`
	Revision   int64    `json:"revision"`
	Candidates []string `json:"candidates"`
}

// Patch is the body of PATCH /v1/spaces/{space}/records/{collection}/{entity}.
type Patch struct {
	Set   map[string]jsontext.Value `json:"set,omitzero"`
	Unset []string                  `json:"unset,omitzero"`
}
