package store

import (
	"context"
	"errors"
	"hash/maphash"

	"github.com/synodsync/synod/internal/engine"
)

const (
	// A lookup that finds nothing costs about as much as scanning this many bytes.
	bytesPerMiss = 2 << 10
	// missesPerCheck is how often the misses are weighed against a scan.
	missesPerCheck = 1 << 10
	// A word holds this many keys well. A new filter has one for each bytesPerWord
	// that are stored, which leaves room to grow several times over.
	keysPerWord  = 6
	bytesPerWord = 400
	minWords     = 32 << 10
)

// filter rules out lookups of keys that a group has never stored. Nearly every
// write makes such a lookup, for its new id, and Pebble must try each level.
//
// It is a Bloom filter in memory, built by a scan once the lookups that it would
// have saved have cost as much as that scan. The same rule replaces one that has
// filled up with deleted keys. One that is simply outgrown is replaced at once.
type filter struct {
	maxWords int
	// bits is nil until the first scan ends.
	bits bloomBits
	scan *filterScan
	// misses counts the lookups that found nothing, and checked those already weighed.
	misses, checked uint64
	// added counts the keys since the last scan.
	added int
}

// filterScan builds a filter from a view, in the background.
type filterScan struct {
	// since has the keys stored after the view was opened.
	since []uint64
	stop  context.CancelFunc
	done  chan struct{}
	bits  bloomBits
	err   error
}

// bloomBits keeps all of a key's bits in one word, so a lookup reads memory once.
type bloomBits []uint64

func (b bloomBits) locate(hash uint64) (word *uint64, mask uint64) {
	return &b[(hash>>32)*uint64(len(b))>>32], 1<<(hash&63) | 1<<(hash>>6&63) | 1<<(hash>>12&63) | 1<<(hash>>18&63) | 1<<(hash>>24&63)
}

func (b bloomBits) add(hash uint64) {
	word, mask := b.locate(hash)
	*word |= mask
}

func (b bloomBits) mayHave(hash uint64) bool {
	word, mask := b.locate(hash)
	return *word&mask == mask
}

// filtered reports whether a table's keys are often looked up in vain.
func filtered(table engine.Table) bool {
	switch table {
	case engine.TableReceipt, engine.TableRecord, engine.TableMarker, engine.TableGroup,
		engine.TableReplica, engine.TableCapability, engine.TableReference:
		return true
	default:
		return false
	}
}

func (f *filter) rulesOut(hash uint64) bool { return f.bits != nil && !f.bits.mayHave(hash) }

func (f *filter) add(hash uint64) {
	if f.bits != nil {
		f.bits.add(hash)
		f.added++
	}
	if f.scan != nil {
		f.scan.since = append(f.scan.since, hash)
	}
}

// forget drops the filter, and returns once no scan is reading.
func (f *filter) forget() {
	if f.scan != nil {
		f.scan.stop()
		<-f.scan.done
	}
	*f = filter{maxWords: f.maxWords}
}

// tendFilter takes over a scan that has ended, or starts one if it would pay.
func (b *Batch) tendFilter() error {
	f := &b.filter
	if f.scan != nil {
		return f.adopt()
	}
	outgrown := len(f.bits) < f.maxWords && f.added > len(f.bits)*keysPerWord
	if f.maxWords == 0 || !outgrown && f.misses < f.checked+missesPerCheck {
		return nil
	}
	f.checked = f.misses
	stored, err := b.db.pebble.EstimateDiskUsage(b.span.start, b.span.end)
	if err != nil || !outgrown && f.misses*bytesPerMiss < stored {
		return err
	}
	if err := b.Write(); err != nil {
		return err
	}
	view, err := b.db.View(b.span)
	if err == nil {
		words := max(int(stored/bytesPerWord), minWords, len(f.bits))
		if outgrown {
			words = max(words, 4*len(f.bits))
		}
		f.start(view, b.seed, min(words, f.maxWords))
	}
	return err
}

func (f *filter) start(view *View, seed maphash.Seed, words int) {
	ctx, stop := context.WithCancel(context.Background())
	scan := &filterScan{stop: stop, done: make(chan struct{}), bits: make(bloomBits, words)}
	f.scan = scan
	go func() {
		defer close(scan.done)
		it := view.points
		for more := it.First(); more && ctx.Err() == nil; {
			key := it.Key()
			if _, rest, _ := Portable(key); len(rest) > 0 && !filtered(engine.Table(rest[0])) {
				more = it.SeekGE(prefixEnd(key[:len(key)-len(rest)+1]))
				continue
			}
			scan.bits.add(maphash.Bytes(seed, key))
			more = it.Next()
		}
		scan.err = errors.Join(it.Error(), view.Close())
	}()
}

func (f *filter) adopt() error {
	scan := f.scan
	select {
	case <-scan.done:
	default:
		return nil
	}
	if f.forget(); scan.err != nil {
		return scan.err
	}
	for _, hash := range scan.since {
		scan.bits.add(hash)
	}
	f.bits = scan.bits
	return nil
}
