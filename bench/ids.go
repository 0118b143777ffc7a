package main

import (
	"crypto/aes"
	"encoding/binary"
	"strconv"
	"strings"

	"github.com/google/uuid"
)

// idKind keeps a mutation's random id apart from that of its record.
type idKind uint32

const (
	entityID idKind = iota
	mutationID
)

// scrambler makes ids that look like random UUIDs to a system, but can be turned
// back into their numbers. So checking a record needs no table of all ids.
var scrambler, _ = aes.NewCipher(make([]byte, aes.BlockSize)) // Only a key's length can be wrong.

// id names a writer's numbered record or mutation.
func (s shape) id(kind idKind, writer, number int) string {
	if !s.randomIDs {
		return "w" + strconv.Itoa(writer) + "-" + strconv.Itoa(number)
	}
	var id uuid.UUID
	binary.BigEndian.PutUint32(id[:], uint32(kind))
	binary.BigEndian.PutUint32(id[4:], uint32(writer))
	binary.BigEndian.PutUint64(id[8:], uint64(number))
	scrambler.Encrypt(id[:], id[:])
	return id.String()
}

// parseID is the inverse of id.
func (s shape) parseID(kind idKind, text string) (writer, number int, ok bool) {
	// Text that does not parse gives numbers whose id differs from it.
	if s.randomIDs {
		id, _ := uuid.Parse(text)
		scrambler.Decrypt(id[:], id[:])
		writer, number = int(binary.BigEndian.Uint32(id[4:])), int(binary.BigEndian.Uint64(id[8:]))
	} else {
		first, second, _ := strings.Cut(strings.TrimPrefix(text, "w"), "-")
		writer, _ = strconv.Atoi(first)
		number, _ = strconv.Atoi(second)
	}
	return writer, number, number > 0 && s.id(kind, writer, number) == text
}
