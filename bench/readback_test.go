package main

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"testing"
)

// memoryClient keeps one space where a test can damage it.
type memoryClient struct {
	client
	stored []record
}

func (c *memoryClient) write(_ context.Context, b batch) error {
	for _, m := range b.mutations {
		if at := slices.IndexFunc(c.stored, func(r record) bool { return r.entity == m.entity }); at >= 0 {
			copy(c.stored[at].value[m.firstField*len(m.value):], m.value)
		} else {
			c.stored = append(c.stored, record{m.entity, bytes.Clone(m.value)})
		}
	}
	return nil
}

func (c *memoryClient) records(_ context.Context, _ string, take func([]record) error) error {
	return take(c.stored)
}

func TestReadBack(t *testing.T) {
	for _, test := range []struct {
		name   string
		damage func(stored []record) []record
		want   string
	}{
		{"reordered", func(s []record) []record { slices.Reverse(s); return s }, "<nil>"},
		{"missing", func(s []record) []record { return s[:5] }, "read back s: record w1-3 is missing"},
		{"one bit", func(s []record) []record { s[1].value[usualValueBytes-1] ^= 1; return s }, "read back s: record w0-2 was altered"},
		{"another writer's value", func(s []record) []record { s[0].value = s[3].value; return s }, "read back s: record w0-1 was altered"},
		{"the next value", func(s []record) []record { s[0].value = s[1].value; return s }, "read back s: record w0-1 was altered"},
		{"twice", func(s []record) []record { return append(s, s[2]) }, "read back s: record w0-3 came twice"},
		{"extra", func(s []record) []record { return append(s, record{entity: "w0-4"}) }, "read back s: record w0-4 was never acknowledged"},
	} {
		t.Run(test.name, func(t *testing.T) {
			c := &memoryClient{}
			writers := []*writer{newWriter(0, "s", c), newWriter(1, "s", c)}
			for _, w := range writers {
				for _, count := range []int{1, 2} {
					if err := w.write(t.Context(), count); err != nil {
						t.Fatal(err)
					}
				}
			}
			c.stored = test.damage(c.stored)
			if got := fmt.Sprint(readBack(t.Context(), writers)); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
