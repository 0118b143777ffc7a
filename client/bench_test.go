package client_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/synodsync/synod/client"
	"github.com/synodsync/synod/internal/expect"
)

var note = object{"title": "A note", "text": strings.Repeat("x", 200)}

// fill writes from many goroutines, which share their disk syncs.
func fill(b *testing.B, s *client.Space, records int) {
	const writers = 500
	var group sync.WaitGroup
	for w := range writers {
		group.Go(func() {
			for i := w; i < records; i += writers {
				if err := s.Create("notes", fmt.Sprint("n", i), note); err != nil {
					b.Error(err)
				}
			}
		})
	}
	group.Wait()
}

func onDisk(b *testing.B, c *client.Client, space string) *client.Space {
	return open(b, c, space, filepath.Join(b.TempDir(), "store"), manual)
}

func ofThreeNodes(b *testing.B) *client.Client {
	cluster := startCluster(b, 3)
	return connect(b, client.Config{Nodes: cluster.URLs(), Token: client.StaticToken(cluster.UserToken("ana", "*"))})
}

func BenchmarkDrain10000(b *testing.B) {
	c := ofThreeNodes(b)
	for i := 0; b.Loop(); i++ {
		b.StopTimer()
		s := onDisk(b, c, fmt.Sprint("s", i))
		fill(b, s, 10_000)
		b.StartTimer()
		syncUp(b, s)
	}
}

func BenchmarkFirstSync100000(b *testing.B) {
	c := ofThreeNodes(b)
	source := open(b, c, "s", client.InMemory, manual)
	fill(b, source, 100_000)
	syncUp(b, source)
	for b.Loop() {
		syncUp(b, onDisk(b, c, "s"))
	}
}

// BenchmarkCost times one durable write and one incoming change, beside a store
// and an outbox of each size.
func BenchmarkCost(b *testing.B) {
	for _, size := range []int{1000, 100_000} {
		version := 0
		page := func() string {
			records := make([]string, size)
			for i := range records {
				records[i] = fmt.Sprintf(`{"collection":"notes","entity":"p%d","version":1,"fields":{"i":%d}}`, i, i)
			}
			return `{"cursor":"c","records":[` + strings.Join(records, ",") + `]}`
		}
		pages := make(chan string)
		s := onDisk(b, fake(b, func(r *http.Request) (*http.Response, error) {
			if !strings.HasSuffix(r.URL.Path, "/pull") {
				return agreeable(r)
			}
			return respond(r, http.StatusOK, 1, <-pages), nil
		}), "s")
		// One sync stays open, and takes pages while the outbox fills behind it.
		synced := make(chan error)
		go func() { synced <- s.Sync(b.Context()) }()
		arrived := make(chan struct{}, 1)
		cancel := s.Subscribe("notes", func([]client.Change) { arrived <- struct{}{} })
		<-arrived
		pages <- strings.Replace(page(), "{", `{"more":true,`, 1)
		<-arrived
		cancel()
		fill(b, s, size)
		s.Subscribe("notes", func([]client.Change) { arrived <- struct{}{} })
		<-arrived

		b.Run(fmt.Sprint("write/", size), func(b *testing.B) {
			for b.Loop() {
				version++
				expect.Must(b, s.Update("notes", "p7", object{"own": version}))
				<-arrived
			}
		})
		b.Run(fmt.Sprint("change/", size), func(b *testing.B) {
			for b.Loop() {
				version++
				pages <- fmt.Sprintf(`{"more":true,"cursor":"c","records":[{"collection":"notes","entity":"p7","version":%d,"fields":{"i":%[1]d}}]}`, version)
				<-arrived
			}
		})
		pages <- `{"cursor":"c"}`
		expect.Must(b, <-synced)
	}
}
