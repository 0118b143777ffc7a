package testcluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/synodsync/synod/protocol"
)

// Patience bounds every wait. It is generous, for machines busy with other work.
const Patience = 90 * time.Second

const (
	firstPause   = 2 * time.Millisecond
	longestPause = 100 * time.Millisecond
)

// ErrNoReply is wrapped by the error of a request that got no whole reply. The
// request may have been applied.
var ErrNoReply = errors.New("no reply")

// Until calls check until it returns nil. After Patience, or when the context
// ends, it returns the last error.
func Until(ctx context.Context, check func() error) error {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		err := check()
		if err == nil {
			return nil
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return fmt.Errorf("waited in vain: %w", err)
		}
	}
}

// Retry repeats a request for as long as its error is [Passing], within the
// bounds of Until. The request must be safe to repeat.
func Retry[T any](ctx context.Context, send func() (T, error)) (reply T, err error) {
	if waited := Until(ctx, func() error {
		if reply, err = send(); Passing(err) {
			return err
		}
		return nil
	}); waited != nil {
		return reply, waited
	}
	return reply, err
}

// Passing reports whether an error may go away by itself.
func Passing(err error) bool {
	code := Code(err)
	return errors.Is(err, ErrNoReply) || code == protocol.CodeOverloaded || code == protocol.CodeUnavailable || code == protocol.CodeOutcomeUnknown
}

// Code returns the code of the problem in err, or "" if it holds none.
func Code(err error) protocol.Code {
	if problem, ok := errors.AsType[*protocol.Problem](err); ok {
		return problem.Code
	}
	return ""
}
