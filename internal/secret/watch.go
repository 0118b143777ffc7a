package secret

import (
	"context"
	"log/slog"
	"os"
	"slices"
	"time"
)

const pollInterval = 500 * time.Millisecond

// Watch rereads the ring's file until ctx ends, and takes up a change within
// about a second. While the file is missing or broken the ring keeps its
// secrets, and says so once. A ring has at most one watcher.
func (r *Ring) Watch(ctx context.Context, log *slog.Logger) {
	if !r.rereadable() {
		<-ctx.Done()
		return
	}
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	previous := reading{secrets: r.current.Load().secrets}
	settled := previous
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		// A file caught in mid-write can look valid, with a line missing or
		// cut short. Only what two readings agree on counts.
		latest := read(r.path)
		if latest.equal(previous) && !latest.equal(settled) {
			settled = latest
			r.adopt(latest, log)
		}
		previous = latest
	}
}

// rereadable is false for a pipe, which yields its content once.
func (r *Ring) rereadable() bool {
	if r.path == "" {
		return false
	}
	info, err := os.Stat(r.path)
	return err != nil || info.Mode().IsRegular()
}

func (r *Ring) adopt(latest reading, log *slog.Logger) {
	if latest.fault != "" {
		log.Warn("keeping the secrets already loaded", "error", latest.fault)
		return
	}
	if old := r.current.Load(); !slices.Equal(old.secrets, latest.secrets) {
		r.current.Store(&set{secrets: latest.secrets, generation: old.generation + 1})
	}
	log.Info("reloaded secrets", "file", r.path, "count", len(latest.secrets))
}

// reading is what one look at the file found: its secrets, or its fault.
type reading struct {
	secrets []string
	fault   string
}

func read(path string) reading {
	secrets, err := readSecrets(path)
	if err != nil {
		return reading{fault: err.Error()}
	}
	return reading{secrets: secrets}
}

func (a reading) equal(b reading) bool {
	return a.fault == b.fault && slices.Equal(a.secrets, b.secrets)
}
