package query_test

import (
	"fmt"
	"testing"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/query"
	"github.com/synodsync/synod/internal/spacetest"
)

// BenchmarkPull measures a page of 1,000 commits, and one of 1,000 records.
func BenchmarkPull(b *testing.B) {
	const items = 1000
	c := spacetest.NewClient(spacetest.Open(b, spacetest.Options{CacheBytes: 1 << 20}))
	for i := range items {
		c.Do(fmt.Sprintf("put note-%d text=x*256", i))
	}
	for name, cursor := range map[string]string{"commits": "0", "records": ""} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			q := &query.Query{Kind: query.KindPull, Space: c.Space, Caller: engine.Caller{Actor: "reader"}, Cursor: cursor, Limit: items}
			for b.Loop() {
				answer, err := query.Run(b.Context(), c.FSM, c.Spaces, q)
				if err != nil {
					b.Fatal(err)
				}
				b.SetBytes(int64(len(answer.Body)))
			}
		})
	}
}
