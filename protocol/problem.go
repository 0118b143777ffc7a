package protocol

import (
	"fmt"
	"net/http"
)

// Code names the cause of an error, or the reason of a result.
type Code string

// Codes of errors.
const (
	CodeInvalidRequest   Code = "invalid_request"
	CodeInvalidCursor    Code = "invalid_cursor"
	CodeKeyRequired      Code = "idempotency_key_required"
	CodeUnknownCommand   Code = "unknown_command"
	CodeScriptFailed     Code = "script_failed"
	CodeUnauthenticated  Code = "unauthenticated"
	CodeForbidden        Code = "forbidden"
	CodeNotFound         Code = "not_found"
	CodeMethodNotAllowed Code = "method_not_allowed"
	CodeResetRequired    Code = "reset_required"
	CodeReceiptPruned    Code = "receipt_pruned"
	CodeTooLarge         Code = "too_large"
	CodeOverloaded       Code = "overloaded"
	CodeInternal         Code = "internal"
	CodeUnavailable      Code = "unavailable"
	CodeDiskFull         Code = "disk_full"
	CodeNotEmpty         Code = "not_empty"
	CodeTooFewNodes      Code = "too_few_nodes"
	CodeOutcomeUnknown   Code = "outcome_unknown"
)

// Reasons of results. A refused plain write has one as its error's code.
const (
	CodeInvalidMutation      Code = "invalid_mutation"
	CodeIdentityReused       Code = "identity_reused"
	CodeReplicaNotYours      Code = "replica_not_yours"
	CodeSequenceBehind       Code = "sequence_behind"
	CodeUnknownCollection    Code = "unknown_collection"
	CodeRevisionMismatch     Code = "revision_mismatch"
	CodeFutureBase           Code = "future_base"
	CodeInvalidDependency    Code = "invalid_dependency"
	CodeEntityExists         Code = "entity_exists"
	CodeEntityNotFound       Code = "entity_not_found"
	CodeEntityDeleted        Code = "entity_deleted"
	CodeInvalidEntityState   Code = "invalid_entity_state"
	CodeConflictRejected     Code = "conflict_rejected"
	CodeTooManyCandidates    Code = "too_many_candidates"
	CodeInvalidConflictGroup Code = "invalid_conflict_group"
	CodeStaleResolution      Code = "stale_resolution"
	CodeInvalidCandidate     Code = "invalid_candidate"
)

// Reasons of a reset.
const (
	CodeHistoryPruned Code = "history_pruned"
	CodeEpochChanged  Code = "epoch_changed"
	CodeErased        Code = "erased"
	CodeScopeChanged  Code = "scope_changed"
)

// ExpectedSequence is the reason of a mutation that skipped ahead of next.
func ExpectedSequence(next int64) Code {
	return Code(fmt.Sprintf("expected_sequence_%d", next))
}

// HTTPStatus is the status of an error with this code.
func (c Code) HTTPStatus() int {
	switch c {
	case CodeInvalidRequest, CodeInvalidCursor, CodeKeyRequired:
		return http.StatusBadRequest
	case CodeUnauthenticated:
		return http.StatusUnauthorized
	case CodeForbidden:
		return http.StatusForbidden
	case CodeNotFound, CodeUnknownCommand, CodeEntityNotFound, CodeEntityDeleted:
		return http.StatusNotFound
	case CodeMethodNotAllowed:
		return http.StatusMethodNotAllowed
	case CodeReceiptPruned:
		return http.StatusGone
	case CodeRevisionMismatch:
		return http.StatusPreconditionFailed
	case CodeTooLarge:
		return http.StatusRequestEntityTooLarge
	case CodeInvalidEntityState:
		return http.StatusUnprocessableEntity
	case CodeOverloaded:
		return http.StatusTooManyRequests
	case CodeInternal, CodeScriptFailed:
		return http.StatusInternalServerError
	case CodeUnavailable:
		return http.StatusServiceUnavailable
	case CodeOutcomeUnknown:
		return http.StatusGatewayTimeout
	case CodeDiskFull:
		return http.StatusInsufficientStorage
	default:
		return http.StatusConflict
	}
}

// Problem is the body of every error, sent as application/problem+json.
type Problem struct {
	Status int    `json:"status"`
	Code   Code   `json:"code"`
	Detail string `json:"detail"`
	// Reason says why a reset is required.
	Reason Code `json:"reason,omitzero"`
	// Replayed marks a refusal that was stored under an idempotency key.
	Replayed bool `json:"replayed,omitzero"`
	// Succeeded says how the request of a pruned receipt ended.
	Succeeded    *bool         `json:"succeeded,omitzero"`
	Precondition *Precondition `json:"precondition,omitzero"`
	Violations   []Violation   `json:"violations,omitzero"`
}

// Errorf returns the problem with this code, its status and a formatted detail.
func Errorf(code Code, format string, args ...any) *Problem {
	return &Problem{Status: code.HTTPStatus(), Code: code, Detail: fmt.Sprintf(format, args...)}
}

// Reset returns the problem that tells a client to pull again with no cursor.
func Reset(reason Code, format string, args ...any) *Problem {
	p := Errorf(CodeResetRequired, format, args...)
	p.Reason = reason
	return p
}

func (p *Problem) Error() string {
	return fmt.Sprintf("%s (%d %s)", p.Detail, p.Status, p.Code)
}
