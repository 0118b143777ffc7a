package protocol

import "github.com/go-json-experiment/json/jsontext"

// PushReply holds one result for each mutation of a push, in order.
type PushReply struct {
	Results []Result `json:"results"`
}

// Result is the verdict on one mutation or plain write.
type Result struct {
	ID       string `json:"id"`
	Status   Status `json:"status"`
	Replayed bool   `json:"replayed"`
	Commit   int64  `json:"commit,omitzero"`
	// Acknowledged is the replica's highest sequence with a final result.
	Acknowledged int64 `json:"acknowledged"`
	// Version is the record's version afterwards, or 0 if it is absent.
	Version      int64             `json:"version"`
	Reason       Code              `json:"reason,omitzero"`
	Message      string            `json:"message,omitzero"`
	Accepted     map[string]int64  `json:"accepted,omitzero"`
	Decisions    map[string]Policy `json:"decisions,omitzero"`
	Conflicts    []Conflict        `json:"conflicts,omitzero"`
	Precondition *Precondition     `json:"precondition,omitzero"`
	Violations   []Violation       `json:"violations,omitzero"`
}

// Status is the kind of a result.
type Status string

// These statuses come with a receipt, a commit and an acknowledgement.
const (
	StatusApplied            Status = "applied"
	StatusPartial            Status = "partial"
	StatusConflict           Status = "conflict"
	StatusNoop               Status = "noop"
	StatusRejected           Status = "rejected"
	StatusValidationFailed   Status = "validation_failed"
	StatusPreconditionFailed Status = "precondition_failed"
)

// These statuses change nothing. All but StatusReceiptPruned end the push.
const (
	StatusReceiptPruned  Status = "receipt_pruned"
	StatusMutationGap    Status = "mutation_gap"
	StatusPullRequired   Status = "pull_required"
	StatusInvalidRequest Status = "invalid_request"
	StatusProtocolError  Status = "protocol_error"
	StatusSkipped        Status = "skipped"
)

// Policy decides a field that two writers changed.
type Policy string

// The conflict policies.
const (
	PolicyPreserve   Policy = "preserve"
	PolicyServerWins Policy = "server_wins"
	PolicyClientWins Policy = "client_wins"
	PolicyReject     Policy = "reject"
)

// Conflict shows a writer the value that its edit met. Current is empty if the
// field is unset, and Group is empty if nothing was stored.
type Conflict struct {
	Field          string         `json:"field"`
	Group          string         `json:"group,omitzero"`
	Current        jsontext.Value `json:"current,omitzero"`
	CurrentVersion int64          `json:"current_version"`
}

// Precondition explains a failed expected_version.
type Precondition struct {
	Expected int64 `json:"expected"`
	Actual   int64 `json:"actual"`
}

// Violation is one way in which a record is invalid. Path is a JSON Pointer
// into its fields.
type Violation struct {
	Path    string `json:"path"`
	Message string `json:"message"`
}

// Receipt is the reply of GET /v1/spaces/{space}/receipts/{id}.
type Receipt struct {
	Mutation   Mutation   `json:"mutation"`
	Result     Result     `json:"result"`
	Provenance Provenance `json:"provenance"`
}

// Replica is the reply of GET /v1/spaces/{space}/replicas/{replica}.
type Replica struct {
	Acknowledged int64 `json:"acknowledged"`
}
