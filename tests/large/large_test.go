//go:build large && linux

// Package large holds the checks that take minutes and gigabytes of disk.
// `make test-large` runs them.
package large

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/synodsync/synod/internal/backup"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/store"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/process"
	"github.com/synodsync/synod/protocol"
)

const (
	memoryBound = 512 << 20
	recordBytes = 32 << 10
	spaces      = 64
	loaders     = 32
	// While the shard is copied, each writer pauses this long between writes.
	writers    = 4
	writePause = 50 * time.Millisecond
	// copyPatience is for a slow disk on a busy machine.
	copyPatience = 15 * time.Minute
)

var shardBytes = flag.Int64("shard-bytes", 2<<30, "how large the shard must be")

// filler writes records that do not compress, through the first two nodes.
type filler struct {
	*process.Cluster
	records, retries atomic.Int64
}

func (f *filler) write(t *testing.T) {
	number, noise := f.records.Add(1), make([]byte, recordBytes*3/4)
	rand.Read(noise)
	request := testcluster.Request{
		Method: http.MethodPut, Path: testcluster.SpacePath(fmt.Sprint("s", number%spaces), "records", "blobs", fmt.Sprint(number)),
		Header: http.Header{protocol.HeaderIdempotencyKey: {fmt.Sprint(number)}}, Body: `{"noise":"` + base64.StdEncoding.EncodeToString(noise) + `"}`,
	}
	f.retries.Add(-1)
	_, err := testcluster.Retry(t.Context(), func() (protocol.Result, error) {
		f.retries.Add(1)
		return testcluster.Call[protocol.Result](t.Context(), f.Client, int(number%2), request)
	})
	if err != nil {
		t.Error(err)
	}
}

// phase runs work beside a steady trickle of writes, and reports on both.
func (f *filler) phase(t *testing.T, name string, work func()) {
	began, records, retries := time.Now(), f.records.Load(), f.retries.Load()
	var done atomic.Bool
	var writing sync.WaitGroup
	for range writers {
		writing.Go(func() {
			for ; !done.Load(); time.Sleep(writePause) {
				f.write(t)
			}
		})
	}
	defer func() {
		done.Store(true)
		writing.Wait()
		t.Logf("%s: %s, %d writes, %d sent again; peak MiB by node: %v",
			name, time.Since(began).Round(time.Second), f.records.Load()-records, f.retries.Load()-retries, f.peaks(t))
	}()
	work()
}

func (f *filler) peaks(t *testing.T) (mebibytes []int64) {
	for _, n := range f.Nodes() {
		peak, err := n.PeakMemory()
		if err != nil || peak >= memoryBound {
			t.Errorf("%s has had %d MiB resident (error: %v)", n.Name, peak>>20, err)
		}
		mebibytes = append(mebibytes, peak>>20)
	}
	return mebibytes
}

func TestALargeShardMovesAndIsBackedUpInLittleMemory(t *testing.T) {
	defer process.RemoveBinary()
	// The first three of the four founders get the one shard.
	f := &filler{Cluster: process.Start(t, process.Options{Nodes: 4, Flags: []string{"--shards", "1"}})}
	ctx := t.Context()

	f.phase(t, "load", func() {
		var loading sync.WaitGroup
		for range loaders {
			loading.Go(func() {
				// A value is stored in its record and in its receipt.
				for 2*f.records.Load()*recordBytes < *shardBytes && !t.Failed() {
					f.write(t)
				}
			})
		}
		loading.Wait()
	})

	f.phase(t, "move", func() {
		_, err := testcluster.Call[protocol.Node](ctx, f.Client, 0, testcluster.Request{Method: http.MethodPost, Path: "/v1/cluster/nodes/n3/drain"})
		expect.Must(t, err)
		moved := func() error {
			shard, err := f.Locate(ctx, 0, "s0")
			if err == nil && (shard.Moving || !slices.Equal(shard.Voters, []string{"n1", "n2", "n4"})) {
				err = fmt.Errorf("the shard is at %+v", shard)
			}
			return err
		}
		for deadline := time.Now().Add(copyPatience); testcluster.Until(ctx, moved) != nil; {
			if time.Now().After(deadline) {
				expect.Must(t, moved())
			}
		}
		t.Logf("snapshots sent: %d", strings.Count(f.Logs(), "sending a snapshot"))
	})

	f.phase(t, "backup", func() {
		got, err := f.backUp(t)
		expect.Must(t, err)
		if t.Logf("the backup has %d MiB of rows", got>>20); got < *shardBytes {
			t.Errorf("the shard should have at least %d MiB", *shardBytes>>20)
		}
	})

	f.phase(t, "verify", func() {
		output, err := process.Command(ctx, process.Binary(t), "verify", "--url", f.Node(0).URL(), "--token-file", f.TokenFile).CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	})
}

// backUp reads a backup through the node that has just received the shard.
func (f *filler) backUp(t *testing.T) (rowBytes int64, err error) {
	command := process.Command(t.Context(), process.Binary(t), "backup", "-", "--url", f.Node(3).URL(), "--token-file", f.TokenFile)
	file, out := io.Pipe()
	defer file.Close()
	var notes strings.Builder
	command.Stdout, command.Stderr = out, &notes
	go func() {
		err := command.Run()
		if err != nil {
			err = errors.Join(err, errors.New(notes.String()))
		}
		out.CloseWithError(err)
	}()
	reader, err := backup.NewReader(file, store.Format)
	if err != nil {
		return 0, err
	}
	err = reader.Rows(func(row backup.Row) error {
		rowBytes += int64(len(row.Value))
		return nil
	})
	return rowBytes, err
}
