package secret

import (
	"context"
	"log/slog"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
)

// warningCounter is a log handler.
type warningCounter struct {
	slog.Handler
	count atomic.Int64
}

func (*warningCounter) Enabled(_ context.Context, level slog.Level) bool {
	return level == slog.LevelWarn
}

func (w *warningCounter) Handle(context.Context, slog.Record) error {
	w.count.Add(1)
	return nil
}

func TestWatch(t *testing.T) {
	type state struct {
		Secrets    []string
		Generation uint64
		Warnings   int64
	}
	both, swapped := []string{first, second}, []string{second, first}
	steps := []struct {
		name, content string
		polls         int
		want          state
	}{
		{"the same secrets saved otherwise", first + "\r\n", 4, state{[]string{first}, 1, 0}},
		{"caught in mid-write", first + "\n" + second[:32], 1, state{[]string{first}, 1, 0}},
		{"one added", first + "\n" + second, 2, state{both, 2, 0}},
		{"broken", "short", 20, state{both, 2, 1}},
		{"mended", first + "\n" + second, 2, state{both, 2, 1}},
		{"emptied", "", 20, state{both, 2, 2}},
		{"reordered", second + "\n" + first, 2, state{swapped, 3, 2}},
		{"one removed", second, 2, state{[]string{second}, 4, 2}},
	}
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "secret")
		writeFile(t, path, first)
		ring, err := Load(path)
		if err != nil {
			t.Fatal(err)
		}
		warnings := new(warningCounter)
		go ring.Watch(t.Context(), slog.New(warnings))
		for _, step := range steps {
			writeFile(t, path, step.content)
			time.Sleep(time.Duration(step.polls) * pollInterval)
			synctest.Wait()
			if diff := cmp.Diff(step.want, state{texts(ring), ring.Generation(), warnings.count.Load()}); diff != "" {
				t.Fatalf("%s: %s", step.name, diff)
			}
		}
	})
}
