package store

import (
	"maps"

	"github.com/synodsync/synod/internal/engine"
)

// cache holds a group's hot rows, decoded. Only the goroutine that applies
// entries uses it, so it has no lock. It has two generations: when the young
// one is full, the old one is dropped, and a row that is used moves to the
// young one.
type cache struct {
	young, old      map[string]engine.Row
	bytes, capacity int
}

func newCache(capacityBytes int) cache {
	return cache{young: map[string]engine.Row{}, capacity: capacityBytes / 2}
}

func (c *cache) get(key []byte) engine.Row {
	if row, ok := c.young[string(key)]; ok {
		return row
	}
	row, ok := c.old[string(key)]
	if ok {
		c.put(string(key), row)
	}
	return row
}

func (c *cache) has(key []byte) bool {
	return c.young[string(key)] != nil || c.old[string(key)] != nil
}

func (c *cache) put(key string, row engine.Row) {
	c.delete(key)
	if c.bytes >= c.capacity {
		c.young, c.old, c.bytes = map[string]engine.Row{}, c.young, 0
	}
	c.young[key] = row
	c.bytes += cachedBytes(key, row)
}

func (c *cache) delete(key string) {
	if row, ok := c.young[key]; ok {
		c.bytes -= cachedBytes(key, row)
		delete(c.young, key)
	}
	delete(c.old, key)
}

// deleteRange leaves bytes too high, which only brings the next turn forward.
func (c *cache) deleteRange(start, end string) {
	within := func(key string, _ engine.Row) bool { return start <= key && key < end }
	maps.DeleteFunc(c.young, within)
	maps.DeleteFunc(c.old, within)
}

func cachedBytes(key string, row engine.Row) int {
	const overhead = 192
	return overhead + len(key) + row.Msgsize()
}
