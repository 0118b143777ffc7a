package protocol

import "github.com/go-json-experiment/json/jsontext"

// Record is one version of an entity. FieldVersions and Origins also cover
// fields that were unset.
type Record struct {
	Collection    string                    `json:"collection"`
	Entity        string                    `json:"entity"`
	Version       int64                     `json:"version"`
	Fields        map[string]jsontext.Value `json:"fields"`
	FieldVersions map[string]int64          `json:"field_versions"`
	Origins       map[string]Provenance     `json:"origins,omitzero"`
}

// Records is a page of a collection. Next, if set, is the next page's "after".
type Records struct {
	Records []Record `json:"records"`
	Next    string   `json:"next,omitzero"`
}

// Provenance says who made a change. Actor and Integration come from the token.
type Provenance struct {
	MutationID  string `json:"mutation_id"`
	Replica     string `json:"replica,omitzero"`
	Actor       string `json:"actor"`
	Integration string `json:"integration,omitzero"`
}

// Group holds the competing values of one field.
type Group struct {
	ID         string      `json:"id"`
	Collection string      `json:"collection"`
	Entity     string      `json:"entity"`
	Field      string      `json:"field"`
	Revision   int64       `json:"revision"`
	Open       bool        `json:"open"`
	Candidates []Candidate `json:"candidates"`
}

// Groups is a page of open conflicts. Next, if set, is the next page's "after".
type Groups struct {
	Groups []Group `json:"groups"`
	Next   string  `json:"next,omitzero"`
}

// Candidate is the value that one mutation gave, or wanted to give, a field.
type Candidate struct {
	ID       string         `json:"id"`
	Value    jsontext.Value `json:"value,omitzero"`
	Unset    bool           `json:"unset,omitzero"`
	Resolved bool           `json:"resolved"`
	Provenance
	BaseVersion int64 `json:"base_version"`
	// Held are the operations of an atomic mutation that were held back with it.
	Held []Operation `json:"held,omitzero"`
}
