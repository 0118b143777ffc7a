package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/synodsync/synod/internal/wait"
)

const awaitInterval = 250 * time.Millisecond

// awaitReady rides out any failure, since a cluster that is starting may not
// even have a name in DNS yet. With no patience it asks nothing.
func (r *remote) awaitReady(ctx context.Context, patience time.Duration) error {
	if patience <= 0 {
		return nil
	}
	for deadline := time.Now().Add(patience); ; {
		_, err := r.call(ctx, http.MethodGet, "/readyz", replyTimeout, new(struct{}))
		if err == nil {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("not ready after %s: %w", patience, err)
		}
		// The next connection may reach another node behind the same address.
		r.client.CloseIdleConnections()
		if !wait.For(ctx, awaitInterval) {
			return errors.New("interrupted")
		}
	}
}
