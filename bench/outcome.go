package main

import (
	"errors"
	"fmt"
	"net/http"
)

// noStatus stands for a failure other than a statusError.
const noStatus = 0

// statusError is a reply other than 200.
type statusError struct {
	status int
	body   string
}

func (e statusError) Error() string { return fmt.Sprintf("status %d: %.300s", e.status, e.body) }

// noReplyError is a connection that failed before its reply was whole.
type noReplyError struct{ error }

func (e noReplyError) Unwrap() error { return e.error }

// statusOf returns the HTTP status of a call that returned err.
func statusOf(err error) int {
	if err == nil {
		return http.StatusOK
	}
	if reply, ok := errors.AsType[statusError](err); ok {
		return reply.status
	}
	return noStatus
}

// refused reports whether err is a promise that the write was not applied.
func refused(err error) bool {
	status := statusOf(err)
	return status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable
}
