package protocol

import "github.com/go-json-experiment/json/jsontext"

// Schema is the version of an envelope and of each projection in it.
const Schema = 1

// PlayerSync is the command, in every app, that returns the stored capabilities.
const PlayerSync = "player/sync"

// RoleServer opens the game's server-only commands and the audit trail.
const RoleServer = "server"

// Envelope is the reply of POST /v1/spaces/{space}/commands/{name}. That of a
// player sync has only Schema and Projections.
type Envelope struct {
	Schema     int    `json:"schema"`
	MutationID string `json:"mutation_id,omitzero"`
	Replayed   bool   `json:"replayed"`
	// Result is for display. State comes from Projections.
	Result      jsontext.Value `json:"result,omitzero"`
	Projections []Projection   `json:"projections"`
}

// Projection is the whole state of one capability.
type Projection struct {
	Capability    string         `json:"capability"`
	Schema        int            `json:"schema"`
	StateRevision int64          `json:"state_revision"`
	Snapshot      jsontext.Value `json:"snapshot,omitzero"`
}

// Commands is the reply of GET /v1/commands.
type Commands struct {
	Commands []Command `json:"commands"`
}

// Command describes one command of the app.
type Command struct {
	Name         string   `json:"name"`
	Capabilities []string `json:"capabilities"`
	Idempotent   bool     `json:"idempotent"`
}
