package client

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/synodsync/synod/protocol"
)

var (
	// ErrClosed is returned by a space after Close.
	ErrClosed = errors.New("the space is closed")
	// ErrNotFound is returned for a failed write, a conflict or a candidate that is not listed.
	ErrNotFound = errors.New("not found")
)

// Codes of the errors that the client finds itself.
const (
	CodeUnknownOutcome protocol.Code = "unknown_outcome"
	CodeWrongActor     protocol.Code = "wrong_actor"

	CodeUnsupportedSchema   protocol.Code = "unsupported_schema"
	CodeUnknownCapability   protocol.Code = "unknown_capability"
	CodeDuplicateCapability protocol.Code = "duplicate_capability"
	CodeWrongOrder          protocol.Code = "wrong_order"
	CodeMalformedSnapshot   protocol.Code = "malformed_snapshot"
	CodeInvalidRevision     protocol.Code = "invalid_revision"
	CodeRevisionMismatch    protocol.Code = "snapshot_revision_mismatch"
	CodeSnapshotTooLarge    protocol.Code = "snapshot_too_large"
	CodeIncomplete          protocol.Code = "PROJECTV_AUTHORITATIVE_PROJECTION_INCOMPLETE"
	CodeUnbound             protocol.Code = "PROJECTV_AUTHORITATIVE_STATE_REQUIRED_UNBOUND"
)

// Code returns the code of an error from the server or from this package, or "".
func Code(err error) protocol.Code {
	if _, ok := errors.AsType[*UnknownOutcome](err); ok {
		return CodeUnknownOutcome
	}
	if refusal, ok := errors.AsType[*EnvelopeError](err); ok {
		return refusal.Code
	}
	if _, ok := errors.AsType[*wrongActor](err); ok {
		return CodeWrongActor
	}
	return problemIn(err).Code
}

// problemIn returns the server's refusal in err, or a zero one.
func problemIn(err error) *protocol.Problem {
	if problem, ok := errors.AsType[*protocol.Problem](err); ok {
		return problem
	}
	return new(protocol.Problem)
}

// UnknownOutcome is the error of a command or a direct write that may or may not have run.
type UnknownOutcome struct {
	// Key resumes it, through the option [Key]. It is empty if that is not safe.
	Key string
	// CanSync says that [Projections.Reconcile] will show the state either way.
	CanSync bool
	Cause   error
}

func (e *UnknownOutcome) Error() string { return "the outcome is unknown: " + e.Cause.Error() }
func (e *UnknownOutcome) Unwrap() error { return e.Cause }

// EnvelopeError says why a successful reply was refused. No slot has changed.
type EnvelopeError struct {
	Code   protocol.Code
	Detail string
}

func (e *EnvelopeError) Error() string { return fmt.Sprintf("%s (%s)", e.Detail, e.Code) }

func refuse(code protocol.Code, format string, args ...any) error {
	return &EnvelopeError{Code: code, Detail: fmt.Sprintf(format, args...)}
}

type wrongActor struct{ owner, actor string }

func (e *wrongActor) Error() string {
	return fmt.Sprintf("the store belongs to %q, and the token to %q", e.owner, e.actor)
}

// setback is a failure that another node or a later attempt may not meet.
type setback struct {
	error
	// arrived says that the request may have been applied.
	arrived    bool
	retryAfter time.Duration
}

func (e *setback) Unwrap() error { return e.error }

func isDenial(err error) bool { return problemIn(err).Status == http.StatusForbidden }

// isBusy reports whether a status says that nothing was applied, and that a later attempt may be.
func isBusy(status int) bool {
	return status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable || status == http.StatusInsufficientStorage
}
