package protocol

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Limits on what a client sends and a space stores.
const (
	MaxIDBytes       = 256
	MaxBodyBytes     = 4 << 20
	MaxPushMutations = 1000
	MaxRecordBytes   = 1 << 20
	MaxRecordFields  = 1024
	MaxValueDepth    = 64
	MaxNumberChars   = 128

	// MaxOpenCandidates and MaxGroupBytes bound one conflict group.
	// MaxGroupBytes also bounds all the candidates that one mutation adds.
	MaxOpenCandidates = 256
	MaxGroupBytes     = 32 << 20
)

// Limits on a page of records, commits or conflict groups. A page ends with
// the item that takes it past PageBytes, and a limit above MaxPageLimit is
// lowered to it.
const (
	DefaultPageLimit = 1000
	MaxPageLimit     = 100_000
	PageBytes        = 4 << 20
)

// CheckID says why id cannot name a mutation, replica, space, collection,
// entity, field or key. The error reads well after the thing's name.
func CheckID(id string) error {
	switch {
	case id == "":
		return errors.New("is empty")
	case len(id) > MaxIDBytes:
		return fmt.Errorf("has %d bytes, and the limit is %d", len(id), MaxIDBytes)
	case id == "." || id == "..":
		return fmt.Errorf("may not be %q", id)
	case strings.IndexByte(id, 0) >= 0:
		return errors.New("contains NUL")
	case !utf8.ValidString(id):
		return errors.New("is not UTF-8")
	}
	return nil
}
