//go:build unix

package fsm_test

import (
	"encoding/base64"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"syscall"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/hashicorp/raft"

	"github.com/synodsync/synod/internal/disk"
	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/fsm"
	"github.com/synodsync/synod/internal/spacetest"
	"github.com/synodsync/synod/internal/store"
	"github.com/synodsync/synod/protocol"
)

// BenchmarkApply measures what one create costs a replica, on a real disk. The
// processor time includes flushes and compactions.
func BenchmarkApply(b *testing.B) {
	for _, shape := range []struct{ spaces, commands, mutations int }{{256, 16, 1}, {16, 1, 100}} {
		b.Run(fmt.Sprintf("spaces=%d/commands=%d/mutations=%d", shape.spaces, shape.commands, shape.mutations), func(b *testing.B) {
			state := openOnDisk(b)
			var logs []*raft.Log
			source := creates{sequences: make([]int64, shape.spaces), random: rand.NewChaCha8([32]byte{})}
			for len(logs)*shape.commands*shape.mutations < b.N {
				entry := fsm.Entry{Logic: fsm.Logic, Time: spacetest.Epoch}
				for range shape.commands {
					entry.Commands = append(entry.Commands, source.push(b, shape.mutations))
				}
				logs = append(logs, &raft.Log{Index: fsm.FoundingIndex + 1 + uint64(len(logs)), Term: 1, Data: entry.Encode()})
			}
			b.ReportAllocs()
			b.ResetTimer()
			before := processorTime(b)
			for _, log := range logs {
				state.Apply(log)
			}
			b.ReportMetric(float64(processorTime(b)-before)/float64(b.N), "cpu-ns/op")
		})
	}
}

func openOnDisk(b *testing.B) *fsm.FSM {
	log, fail := slog.New(slog.DiscardHandler), func(err error) { b.Error(err) }
	db, err := store.Open(disk.Disk{FS: vfs.Default, Cache: pebble.NewCache(96 << 20), Log: log, Fail: fail}, b.TempDir())
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = db.Close() })
	state, err := fsm.New(fsm.Config{DB: db, Span: spacetest.Span(), Machine: fsm.NewSpaces(new(fsm.Apps), unwatched{}), CacheBytes: 4 << 20, HoldBytes: 8 << 20, Log: log, Fail: fail})
	if err == nil {
		err = state.Found(raft.Configuration{}, func(*store.Batch) {})
	}
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(state.Close)
	return state
}

type unwatched struct{}

func (unwatched) SpacesChanged([]string) {}
func (unwatched) AllChanged()            {}

type creates struct {
	sequences []int64
	turn      int
	random    *rand.ChaCha8
}

func (c *creates) text(bytes int) string {
	raw := make([]byte, bytes*3/4)
	_, _ = c.random.Read(raw)
	return base64.RawURLEncoding.EncodeToString(raw)
}

func (c *creates) push(b *testing.B, mutations int) []byte {
	c.turn = (c.turn + 1) % len(c.sequences)
	request := &engine.Request{Space: fmt.Sprint("space-", c.turn), Caller: engine.Caller{Actor: "writer"}, Push: new(engine.Push)}
	for range mutations {
		c.sequences[c.turn]++
		request.Push.Items = append(request.Push.Items, engine.NewItem(&protocol.Mutation{
			ID: c.text(16), Replica: "device", Sequence: c.sequences[c.turn], Collection: "notes", Entity: c.text(16), Kind: protocol.KindCreate,
			Operations: []protocol.Operation{{Op: protocol.OpSet, Field: "body", Value: []byte(`"` + c.text(256) + `"`)}},
		}))
	}
	encoded, err := (&fsm.Command{Request: request}).MarshalMsg(nil)
	if err != nil {
		b.Fatal(err)
	}
	return encoded
}

func processorTime(b *testing.B) int64 {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return usage.Utime.Nano() + usage.Stime.Nano()
}
