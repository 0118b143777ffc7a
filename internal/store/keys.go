package store

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"

	"github.com/synodsync/synod/internal/engine"
)

// The keys of a shard whose first slot is F, and of a space in slot S:
//
//	2 F 0 tag                              the group's own rows
//	2 F 0 's' space                        each space's summary, in name order
//	2 S 1 space 0 table (name 0)… number   the space's other rows
//
// The directory has only rows of its own, after 1 0 0.
const (
	directoryArea = 1
	shardArea     = 2
	ownSection    = 0
	spaceSection  = 1
)

// Tag names one of a group's own rows.
type Tag byte

// The rows that a group keeps about itself.
const (
	tagPosition Tag = 'p'
	tagSpaces   Tag = 's'
	// TagSettings is for the group's logic.
	TagSettings Tag = 'e'
)

// Slots is how many slots there are.
const Slots = 1 << 16

// Slot returns the slot of a space. It decides where data lies, so it must
// never change.
func Slot(space string) int {
	// A CRC alone is linear, so names that differ in a counter would bunch up.
	const golden = 0x9e3779b1
	return int(crc32.ChecksumIEEE([]byte(space)) * golden >> 16)
}

// Span is the keys of one group, from start up to but not including end.
type Span struct {
	start, end []byte
}

// DirectorySpan is the span of the directory.
func DirectorySpan() Span {
	return Span{start: []byte{directoryArea, 0, 0}, end: []byte{directoryArea + 1}}
}

// ShardSpan is the span of the slots from first to last.
func ShardSpan(first, last int) Span {
	return Span{start: appendSlot(nil, first), end: append(appendSlot(nil, last), spaceSection+1)}
}

func (s Span) contains(key []byte) bool {
	return bytes.Compare(s.start, key) <= 0 && bytes.Compare(key, s.end) < 0
}

func (s Span) appendOwn(dst []byte, tag Tag) []byte {
	return append(append(dst, s.start...), ownSection, byte(tag))
}

func appendSlot(dst []byte, slot int) []byte {
	return binary.BigEndian.AppendUint16(append(dst, shardArea), uint16(slot))
}

// spaceKeys spells the keys of one space.
type spaceKeys struct {
	span Span
	name string
	slot int
}

func (s Span) keysOf(space string) spaceKeys {
	return spaceKeys{span: s, name: space, slot: Slot(space)}
}

func (s *spaceKeys) appendPrefix(dst []byte) []byte {
	return append(append(append(appendSlot(dst, s.slot), spaceSection), s.name...), 0)
}

func (s *spaceKeys) append(dst []byte, key engine.Key) []byte {
	if key.Table == engine.TableSpace {
		return append(s.span.appendOwn(dst, tagSpaces), s.name...)
	}
	dst = append(s.appendPrefix(dst), byte(key.Table))
	for _, name := range key.Names {
		if name != "" {
			dst = append(append(dst, name...), 0)
		}
	}
	if key.Number != 0 {
		dst = binary.BigEndian.AppendUint64(dst, uint64(key.Number))
	}
	return dst
}

// names reads back the names of a key, from after its table.
func names(encoded []byte) (names [3]string) {
	for i := range names {
		name, rest, found := bytes.Cut(encoded, []byte{0})
		if !found || len(name) == 0 {
			break
		}
		names[i], encoded = string(name), rest
	}
	return names
}

// prefixEnd returns the first key after all that start with prefix.
func prefixEnd(prefix []byte) []byte {
	end := bytes.Clone(prefix)
	for end[len(end)-1] == 0xff {
		end = end[:len(end)-1]
	}
	end[len(end)-1]++
	return end
}
