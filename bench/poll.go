package main

import (
	"context"
	"fmt"
	"time"
)

// poll repeats probe until it succeeds, for a bounded time. If hopeless is not
// nil, an error from it ends the wait at once.
func poll(ctx context.Context, probe func(context.Context) error, hopeless func() error) error {
	const patience = 30 * time.Second
	start := time.Now()
	for {
		attempt, cancel := context.WithTimeout(ctx, time.Second)
		err := probe(attempt)
		cancel()
		if err == nil || ctx.Err() != nil {
			return err
		}
		if time.Since(start) > patience {
			return fmt.Errorf("after %s: %w", patience, err)
		}
		if hopeless != nil {
			if err := hopeless(); err != nil {
				return err
			}
		}
		time.Sleep(20 * time.Millisecond)
	}
}
