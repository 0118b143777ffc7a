package fsm

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// Format is the version of an entry's encoding, and of the commands in it.
const Format = 1

// Logic is the version of the rules that turn entries into state. It must rise
// with any change that would give an entry a new result, and the old result must
// stay for entries with the old version; see Stamp.
const Logic = 1

// Entry is one entry of a group's log: commands that share a stamp.
type Entry struct {
	Logic byte
	// Checkpoint asks each replica to keep its state as of this entry at hand.
	Checkpoint bool
	// Time is in Unix milliseconds.
	Time     int64
	Seed     [16]byte
	Commands [][]byte
}

// An entry is Format, Logic, Checkpoint, Time and Seed, then each command after
// its length as a varint.
const headerBytes = 1 + 1 + 1 + 8 + 16

var errDamagedEntry = errors.New("the log entry is damaged")

// Encode returns the entry as it is stored.
func (e *Entry) Encode() []byte {
	size := headerBytes
	for _, command := range e.Commands {
		size += binary.MaxVarintLen32 + len(command)
	}
	data := append(make([]byte, 0, size), Format, e.Logic, 0)
	if e.Checkpoint {
		data[2] = 1
	}
	data = append(binary.BigEndian.AppendUint64(data, uint64(e.Time)), e.Seed[:]...)
	for _, command := range e.Commands {
		data = append(binary.AppendUvarint(data, uint64(len(command))), command...)
	}
	return data
}

// DecodeEntry reverses Encode. The commands point into data.
func DecodeEntry(data []byte) (Entry, error) {
	if len(data) > 0 && data[0] > Format {
		return Entry{}, fmt.Errorf("the log entry has format %d, and this Synod reads format %d: run a newer Synod", data[0], Format)
	}
	if len(data) < headerBytes || data[0] != Format {
		return Entry{}, errDamagedEntry
	}
	e := Entry{Logic: data[1], Checkpoint: data[2] != 0, Time: int64(binary.BigEndian.Uint64(data[3:])), Seed: [16]byte(data[11:])}
	for rest := data[headerBytes:]; len(rest) > 0; {
		size, n := binary.Uvarint(rest)
		if n <= 0 || size > uint64(len(rest)-n) {
			return Entry{}, errDamagedEntry
		}
		e.Commands, rest = append(e.Commands, rest[n:n+int(size)]), rest[n+int(size):]
	}
	return e, nil
}
