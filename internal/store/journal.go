package store

import (
	"bytes"
	"slices"

	"github.com/synodsync/synod/internal/engine"
)

// writeBytes is about what a write takes in a journal besides its key and row.
const writeBytes = 64

// journal lists the writes that a group has yet to store, oldest first. It may
// hold many thousands, so it keeps them in a few arrays and not as objects.
type journal struct {
	writes []write
	// settled is how many of the writes can no longer be undone.
	settled int
	// latest gives the last write for each hash of a key.
	latest map[uint32]int32
	// clears lists the writes that delete a range.
	clears       []int32
	keys, values []byte
	// The sizes of the writes that are settled, and of the rest.
	settledBytes, openBytes int
}

// write sets a key to a row, which is decoded or lies in values. With neither, it
// deletes the key.
type write struct {
	row        engine.Row
	key, value extent
	hash       uint32
	// earlier is the write before this one that has the same hash, or -1.
	earlier int32
	table   engine.Table
	// hot says that the row is likely to be read or written again.
	hot      bool
	replaced bool
	// clears says that it deletes all from key up to the key that value locates.
	clears bool
}

type extent struct{ start, end int32 }

func (e extent) of(data []byte) []byte { return data[e.start:e.end:e.end] }

// roomFor doubles a full array. append would grow it by a quarter, and so copy
// it several times as often.
func roomFor[T any](array []T, more int) []T {
	if cap(array)-len(array) >= more {
		return array
	}
	return slices.Grow(array, max(more, len(array)))
}

func (j *journal) addKey(key []byte) extent {
	j.keys = append(roomFor(j.keys, len(key)), key...)
	return extent{int32(len(j.keys) - len(key)), int32(len(j.keys))}
}

func (j *journal) add(key []byte, w write) {
	w.key, w.earlier = j.addKey(key), j.last(w.hash)
	if w.clears {
		j.clears = append(j.clears, int32(len(j.writes)))
	} else {
		j.latest[w.hash] = int32(len(j.writes))
	}
	j.writes = append(roomFor(j.writes, 1), w)
	j.openBytes += w.bytes()
}

func (w *write) bytes() int {
	size := writeBytes + int(w.key.end-w.key.start+w.value.end-w.value.start)
	if w.row != nil {
		size += w.row.Msgsize()
	}
	return size
}

func (j *journal) last(hash uint32) int32 {
	if i, found := j.latest[hash]; found {
		return i
	}
	return -1
}

// seek follows the writes with one hash back from i, to the first with this key.
func (j *journal) seek(i int32, key []byte) int32 {
	for i >= 0 && !bytes.Equal(j.writes[i].key.of(j.keys), key) {
		i = j.writes[i].earlier
	}
	return i
}

func (j *journal) covers(clear int32, key []byte) bool {
	w := &j.writes[clear]
	return bytes.Compare(w.key.of(j.keys), key) <= 0 && bytes.Compare(key, w.value.of(j.keys)) < 0
}

// find returns what the journal has done to key, if anything.
func (j *journal) find(key []byte, hash uint32) (row engine.Row, encoded []byte, found bool) {
	i := j.seek(j.last(hash), key)
	for _, clear := range j.clears {
		if clear > i && j.covers(clear, key) {
			return nil, nil, true
		}
	}
	if i < 0 {
		return nil, nil, false
	}
	return j.writes[i].row, j.writes[i].value.of(j.values), true
}

// undo keeps the first n writes.
func (j *journal) undo(n int) {
	for _, w := range slices.Backward(j.writes[n:]) {
		switch {
		case w.clears:
			j.clears = j.clears[:len(j.clears)-1]
		case w.earlier < 0:
			delete(j.latest, w.hash)
		default:
			j.latest[w.hash] = w.earlier
		}
	}
	clear(j.writes[n:])
	j.writes = j.writes[:n]
}

// settle ends the open writes. A hot row stays decoded, so that one which keeps
// changing is encoded once.
func (j *journal) settle() error {
	for i := len(j.writes) - 1; i >= j.settled; i-- {
		w := &j.writes[i]
		if w.clears {
			j.dropCleared(int32(i))
		} else if earlier := j.seek(w.earlier, w.key.of(j.keys)); earlier >= 0 {
			j.drop(earlier)
		}
		if !w.hot {
			if err := j.encode(w); err != nil {
				return err
			}
		}
		j.settledBytes += w.bytes()
	}
	j.settled, j.openBytes = len(j.writes), 0
	return nil
}

func (j *journal) drop(i int32) {
	w := &j.writes[i]
	if int(i) < j.settled && w.row != nil {
		j.settledBytes -= w.row.Msgsize()
	}
	w.row, w.replaced = nil, true
}

func (j *journal) dropCleared(clear int32) {
	for i := range clear {
		if w := &j.writes[i]; !w.clears && j.covers(clear, w.key.of(j.keys)) {
			j.drop(i)
		}
	}
}

func (j *journal) encode(w *write) (err error) {
	if w.row != nil {
		w.value.start = int32(len(j.values))
		j.values, err = w.row.MarshalMsg(roomFor(j.values, w.row.Msgsize()))
		w.row, w.value.end = nil, int32(len(j.values))
	}
	return err
}

// inOrder calls visit with the settled rows, by key. A deleted one has no value.
func (j *journal) inOrder(visit func(key, value []byte) error) error {
	type place struct {
		key   extent
		index int32
	}
	places := make([]place, 0, j.settled)
	for i := range j.settled {
		if w := &j.writes[i]; !w.replaced && !w.clears {
			places = append(places, place{w.key, int32(i)})
		}
	}
	slices.SortFunc(places, func(a, b place) int { return bytes.Compare(a.key.of(j.keys), b.key.of(j.keys)) })
	for _, p := range places {
		w := &j.writes[p.index]
		if err := j.encode(w); err != nil {
			return err
		}
		if err := visit(p.key.of(j.keys), w.value.of(j.values)); err != nil {
			return err
		}
	}
	return nil
}

// dropSettled forgets the settled writes, and keeps the open ones.
func (j *journal) dropSettled() {
	old := *j
	// Room for a large journal is kept only while they keep coming.
	const smallWrites, smallBytes = 1 << 10, 256 << 10
	if old.settled == len(old.writes) && cap(old.writes) <= max(4*old.settled, smallWrites) && cap(old.values) <= max(4*len(old.values), smallBytes) {
		clear(old.writes)
		clear(old.latest)
		*j = journal{writes: old.writes[:0], latest: old.latest, keys: old.keys[:0], values: old.values[:0]}
		return
	}
	*j = journal{latest: map[uint32]int32{}}
	for _, w := range old.writes[old.settled:] {
		if w.clears {
			w.value = j.addKey(w.value.of(old.keys))
		}
		j.add(w.key.of(old.keys), w)
	}
}
