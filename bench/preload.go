package main

import (
	"context"
	"fmt"
)

// preload has every writer make count mutations that are not timed. The writers
// take turns, so their spaces grow together, and few send at once: more would be
// a burst that a system may rightly refuse.
func preload(ctx context.Context, writers []*writer, count int) error {
	const perRequest, atOnce = 100, 16
	turns := make(chan struct{}, atOnce)
	err := together(writers, func(w *writer) (err error) {
		for left := count; left > 0 && err == nil; left -= perRequest {
			turns <- struct{}{}
			err = w.send(ctx, min(left, perRequest), w.client.preload)
			<-turns
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("preload: %w", err)
	}
	return nil
}
