package raftlog

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"slices"
)

// Offsets in version 2 of bolt's file format, whose numbers are in the machine's order.
const (
	pageFlagsAt, pageCountAt, pageOverflowAt, pageHeaderBytes = 8, 10, 12, 16
	metaRootAt, metaPagesAt, metaTxAt, metaSumAt              = 32, 56, 64, 72
	branchChildAt, leafKeyAt, elementBytes, bucketHeaderBytes = 8, 4, 16, 16

	branchFlag, leafFlag, bucketFlag = 1, 2, 1
)

// boltPages checks what bolt itself only checks with a panic, or not at all. Its
// methods panic if the file leads outside itself.
type boltPages struct {
	file      []byte
	pageBytes uint64
	used      []bool
}

func (b *boltPages) page(id uint64) []byte { return b.file[id*b.pageBytes:] }

// check wants both meta pages to be sound. bolt would fall back on the older one,
// and so forget an entry or a vote.
func (b *boltPages) check() error {
	order, latest := binary.NativeEndian, b.page(0)
	for id := range uint64(2) {
		meta, sum := b.page(id), fnv.New64a()
		if sum.Write(meta[pageHeaderBytes:metaSumAt]); sum.Sum64() != order.Uint64(meta[metaSumAt:]) || order.Uint64(meta) != id {
			return fmt.Errorf("meta page %d is damaged", id)
		}
		if order.Uint64(meta[metaTxAt:]) > order.Uint64(latest[metaTxAt:]) {
			latest = meta
		}
	}
	b.used = make([]bool, order.Uint64(latest[metaPagesAt:]))
	return b.checkTree(order.Uint64(latest[metaRootAt:]), nil)
}

// checkTree makes sure that no page is used twice.
func (b *boltPages) checkTree(id uint64, floor []byte) error {
	page := b.page(id)
	length := 1 + uint64(binary.NativeEndian.Uint32(page[pageOverflowAt:]))
	for part := range length {
		if b.used[id+part] {
			return fmt.Errorf("page %d is used twice", id+part)
		}
		b.used[id+part] = true
	}
	return b.checkPage(slices.Clip(page[:length*b.pageBytes]), floor)
}

// checkPage makes sure that a page holds its keys and values, and no key below floor.
func (b *boltPages) checkPage(page, floor []byte) (err error) {
	order := binary.NativeEndian
	flags := order.Uint16(page[pageFlagsAt:])
	if flags != branchFlag && flags != leafFlag {
		return errors.New("a page is of the wrong kind")
	}
	for i := 0; i < int(order.Uint16(page[pageCountAt:])) && err == nil; i++ {
		element := page[pageHeaderBytes+i*elementBytes:]
		// The key's offset and size come next, and in a leaf then the value's size.
		sizes := element
		if flags == leafFlag {
			sizes = element[leafKeyAt:]
		}
		rest, keyBytes := element[order.Uint32(sizes):], order.Uint32(sizes[4:])
		switch key := rest[:keyBytes]; {
		case bytes.Compare(key, floor) < 0:
			err = errors.New("a key is on the wrong page")
		case flags == branchFlag:
			err = b.checkTree(order.Uint64(element[branchChildAt:]), key)
		default:
			if value := rest[keyBytes:][:order.Uint32(sizes[8:])]; order.Uint32(element)&bucketFlag != 0 {
				err = b.checkBucket(slices.Clip(value))
			}
		}
	}
	return err
}

func (b *boltPages) checkBucket(bucket []byte) error {
	if root := binary.NativeEndian.Uint64(bucket); root != 0 {
		return b.checkTree(root, nil)
	}
	// A small bucket's one page follows its header.
	return b.checkPage(bucket[bucketHeaderBytes:], nil)
}
