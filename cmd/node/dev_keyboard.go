package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"syscall"
	"time"
)

// watchEnter sends once for each line of in, and falls silent when in ends.
func watchEnter(ctx context.Context, in io.Reader) <-chan struct{} {
	surviveBackgroundReads()
	presses := make(chan struct{})
	go func() {
		reader := bufio.NewReader(in)
		for ctx.Err() == nil {
			b, err := reader.ReadByte()
			switch {
			case errors.Is(err, syscall.EIO):
				// dev is a background job, and may yet be brought to the front.
				time.Sleep(time.Second)
			case err != nil:
				return
			case b == '\n':
				select {
				case presses <- struct{}{}:
				case <-ctx.Done():
				}
			}
		}
	}()
	return presses
}
